"""The one reader of SAT prose. `reader.Reader` is the way in.

A sentence is brought to one spelling by `symbols`, `clause_numbers`, `literals`, `letters`,
`numbers` and `disjunctions`, in that order. `pieces` then cuts it into typed pieces, and finds
its template.
"""
