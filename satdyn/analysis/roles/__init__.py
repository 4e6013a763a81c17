"""How the role sequences of wrong and correct traces differ."""
