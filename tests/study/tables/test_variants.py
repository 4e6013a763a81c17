from satdyn.study.tables.variants import name_variants, variant_key


def names(*variants, **options):
    keys = [variant_key(*variant) for variant in variants]
    return list(map(name_variants(keys, **options).get, keys))


def test_a_name_shows_only_the_settings_that_differ():
    found = names(("m", {"t": 0, "p": 1}), ("m", {"t": 1, "p": 1}), ("m", None), ("n", None))
    assert found == ["m (t=0)", "m (t=1)", "m (ingested)", "n"]


def test_an_absent_setting_differs_unless_it_does_not_apply():
    variants = ("sat", {"level2": "a"}), ("sat", {})
    assert names(*variants) == ["sat (level2=a)", "sat (level2=default)"]
    assert names(*variants, absence_differs=False) == ["sat", "sat"]
