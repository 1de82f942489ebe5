"""The colours that all pictures share."""

BLUE, ORANGE, GREY, PALE = "#2467a8", "#d9730d", "#55606b", "#c3c9cf"
GREEN, PURPLE, RED = "#2e8b57", "#8e44ad", "#b03a48"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, RED, "#8c6d31", "#17929b", "#c4519e")
