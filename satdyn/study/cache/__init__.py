"""What an analysis keeps for the next: each trace's measurements, and a stamp of its own files.

Both lie in the study, which may come from anyone. So each is signed with a secret of this user's,
and nothing is read until its signature holds. Whatever goes wrong here, the work is only redone.
"""
