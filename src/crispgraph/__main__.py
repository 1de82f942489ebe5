from crispgraph.cli import main

main()
