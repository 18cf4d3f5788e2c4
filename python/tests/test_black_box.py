"""A Python reference can't be jittered, so its own rounding must be measured from outside."""


def test_a_reference_that_magnifies_its_own_rounding(folder):
    plugin = folder.plugin("""
        @lockstep.case(x="f32[s, d]", s=(1, 64), d=(1, 16))
        def rotate(x, s, d):
            return x * np.cos(np.arange(2040, 2040 + s, dtype="f4")[:, None] * 10000 ** (-np.arange(d, dtype="f4") / d))

        def in_double(x, kind):
            s, d = x.shape
            places = np.arange(2040, 2040 + s).astype(kind)
            return (x * np.cos(places[:, None] * 10000 ** (-np.arange(d) / d))).astype("f4")

        rotate.variant(lambda x: in_double(x, "f8"), name="right")
        rotate.variant(lambda x: in_double(x, "f2"), name="half_places")
    """)
    run = folder.run("check", plugin, "s=33", "d=7,16", "--seed=1")
    assert run.verdicts("rotate/right") == {"pass"} and run.verdicts("rotate/half_places") == {"fail"}


def test_a_fused_port_is_not_held_to_the_roundings_of_a_half_precision_reference(folder):
    plugin = folder.plugin("""
        @lockstep.case(x="f16[n]", y="f16[n]", z="f16[n]", n=(1, 512))
        def eager(x, y, z):
            return (x * y + z) * z - y

        def fused(x, y, z, factor):
            return ((x.astype("f4") * y + z) * z * factor - y).astype("f2")

        eager.variant(lambda x, y, z: fused(x, y, z, 1), name="right")
        eager.variant(lambda x, y, z: fused(x, y, z, 1.01), name="one_percent_off")
    """)
    run = folder.run("check", plugin, "n=100,500", "--seed=1")
    assert run.verdicts("eager/right") == {"pass"} and run.verdicts("eager/one_percent_off") == {"fail"}


def test_a_reference_that_rounds_once_excuses_no_half_precision_sum(folder):
    plugin = folder.plugin("""
        @lockstep.case(x="f16[rows, n]", rows=(1, 64), n=(1, 512))
        def rectified(x):
            return x.sum(1, "f4").clip(0).astype("f2")

        @rectified.variant
        def narrow_sum(x):
            return x.cumsum(1)[:, -1].clip(0)
    """)
    assert folder.run("check", plugin, "rows=64", "n=64", "--seed=1").verdicts("rectified/narrow_sum") == {"fail"}
