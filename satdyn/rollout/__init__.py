"""Plan the rollouts, labels and verdicts that a study lacks, and ask a model for them."""
