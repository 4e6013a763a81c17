"""What a finished answer claims. `claim.read_claim` is the way in, and never sees the label.

`lines` brings the answer to the reader's one spelling, and every other module works on that.
"""
