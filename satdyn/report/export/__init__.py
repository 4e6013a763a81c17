"""What a paper needs of a study, in a form that may be published."""
