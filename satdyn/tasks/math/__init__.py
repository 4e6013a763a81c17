"""Questions with one right answer: AIME, GPQA, Omni-MATH and one's own."""
