"""What the step checker found: slips, and the causes of wrong answers."""
