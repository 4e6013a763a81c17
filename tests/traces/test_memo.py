from satdyn.traces import memo


def test_it_forgets_the_oldest_results_once_it_is_full(monkeypatch):
    monkeypatch.setattr(memo, "_SIZE", 8)
    asked = []

    @memo.remembered
    def square(n):
        asked.append(n)
        return n * n

    numbers = [*range(8), 0, 8, 2, 7, 0]
    assert list(map(square, numbers)) == [n * n for n in numbers]
    assert asked == [*range(9), 0]
