"""The model of ratings: a Gibbs sampler, and the choice of its graphs' strengths."""
