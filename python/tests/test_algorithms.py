import multiprocessing
import threading
import time

import numpy as np
import pytest

import lockstep

rng = np.random.default_rng(0)
PSF = rng.random((2, 3, 3, 5, 5), "f4")


@pytest.fixture(params=["numpy", "torch", "gpu_torch", "gpu_cupy"])
def put(request):
    """Moves a NumPy array to the library under test."""
    if request.param.startswith("gpu"):
        request.getfixturevalue("gpu")
    module = pytest.importorskip(request.param.removeprefix("gpu_"))
    return (lambda a: module.as_tensor(a, device="cuda")) if request.param == "gpu_torch" else module.asarray


def assert_close(actual, expected, like):
    assert type(actual) is type(like) and actual.device == like.device
    np.testing.assert_allclose(actual.tolist(), expected, atol=1e-4 * np.abs(expected).max())


def test_resize(put):
    image = rng.integers(0, 255, (4, 6, 3), "u1")
    resized = lockstep.resize(src=put(image), width=12, height=8, method="nearest")
    assert_close(resized, image.repeat(2, 0).repeat(2, 1), put(image))


def test_gemm_takes_views_and_writes_in_place(put):
    a, b, c = rng.random((5, 9)), rng.random((4, 7)), rng.random((5, 4))
    assert_close(lockstep.gemm(put(a)[:, :7], put(b), transb=True), a[:, :7] @ b.T, put(a))
    total = put(c.copy())
    assert lockstep.gemm(put(a)[:, :7], put(b), total, transb=True, alpha=2, beta=-1, out=total) is total
    assert_close(total, 2 * a[:, :7] @ b.T - c, total)


def test_a_plan_keeps_the_inputs_that_a_call_leaves_out(put):
    x, h = rng.random((2, 50), "f4"), rng.random(7, "f4")
    plan = lockstep.fftconv.plan(put(x[0]), put(h), mode="same")
    for row in x:
        assert_close(plan(put(row)), np.convolve(row, h, "same"), put(h))


def test_correlate(put):
    voltages = rng.integers(0, 256, (10, 2, 3, 2), "u1")
    v = ((voltages.view("i1") >> 4) + 1j * ((voltages << 4).view("i1") >> 4)).reshape(10, 2, 6)
    expected = np.einsum("tfi,tfj->fij", v, v.conj())
    assert_close(lockstep.correlate(put(voltages)), np.stack([expected.real, expected.imag], -1), put(voltages))


def test_a_source_overhead_is_in_the_middle_of_the_sky(put):
    positions = np.pad(rng.uniform(-20, 20, (16, 2)), ((0, 0), (0, 1)))
    image = lockstep.sky_image(put(np.full((4, 1, 16, 1), 0x30, "u1")), put(positions), size=32)
    assert tuple(image.shape) == (1, 1, 32, 32) and int(image.argmax()) == 15 * 32 + 16  # north is up


def test_a_projected_blob_is_reconstructed(put):
    y, x = np.mgrid[:48, :48]
    blob = np.exp(-((x - 20) ** 2 + (y - 26) ** 2) / 30).astype("f4")
    sinogram = lockstep.ct_project(slice=put(blob), angles=60)
    assert np.abs(np.array(lockstep.ct_reconstruct(sinogram=sinogram, center=23.5).tolist()) - blob).max() < 0.05
    assert float((lockstep.ct_backproject(sinogram) * put(blob)).sum()) == pytest.approx(
        float((sinogram**2).sum()), 1e-4
    )


def test_light_field_functions_and_plan_follow_the_definition(put):
    volume, expected = np.zeros((2, 9, 12), "f4"), np.zeros((9, 12), "f4")
    volume[1, 4, 6], expected[2:7, 4:9] = 1, PSF[1, 1, 0]
    plan = lockstep.LightField(put(PSF), 9, 12)
    image = plan.project(put(volume))
    assert_close(image, expected, put(PSF))
    assert_close(lockstep.lf_project(volume=put(volume), psf=put(PSF)), expected, image)
    assert float(plan.backproject(image)[1, 4, 6]) == pytest.approx((expected**2).sum(), 1e-4)
    assert_close(plan.backproject(image), lockstep.lf_backproject(image, put(PSF)).tolist(), image)
    deconvolved = lockstep.lf_deconvolve(image, put(PSF), iterations=3, method="rl")
    assert_close(plan.deconvolve(image, 3, "rl"), deconvolved.tolist(), image)
    assert_close(plan.project(put(np.stack([volume, 2 * volume])))[1], 2 * expected, image)


def test_work_is_queued_on_the_callers_stream(gpu):
    torch = pytest.importorskip("torch")
    a = torch.zeros(64, 64, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()) as _:
        plan = lockstep.gemm.plan(a, a)
        plan()
        torch.cuda.synchronize()
        torch.cuda._sleep(200_000_000)
        product = plan(a.fill_(1))
        assert not torch.cuda.current_stream().query()
        assert product.min() == 64


SQUARE = np.ones((4, 4), "f4")


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: lockstep.ct_project(SQUARE.astype("f8")), TypeError, "slice must be float32, and is float64"),
        (lambda: lockstep.gemm(SQUARE, SQUARE[:3]), ValueError, "b is 3x4"),
        (lambda: lockstep.gemm(SQUARE), ValueError, "needs the array b"),
        (lambda: lockstep.gemm(SQUARE, [[1]]), TypeError, "b must be a NumPy"),
        (lambda: lockstep.gemm(SQUARE, SQUARE.T), ValueError, "b must be contiguous"),
        (lambda: lockstep.gemm(SQUARE, SQUARE.astype(">f4")), TypeError, "no type"),
        (lambda: lockstep.gemm(SQUARE, SQUARE, out=SQUARE), ValueError, "out overlaps a"),
        (lambda: lockstep.gemm(SQUARE, SQUARE, out=np.ones((4, 3), "f4")), ValueError, r"shape \(4, 4\)"),
        (lambda: lockstep.resize(SQUARE, widht=3), ValueError, "no parameter 'widht'"),
        (lambda: lockstep.resize(SQUARE, method="best"), ValueError, "bilinear"),
        (lambda: lockstep.resize(SQUARE[:0]), ValueError, "empty"),
        (lambda: lockstep.ct_reconstruct(SQUARE * np.nan), ValueError, "NaN"),
        (lambda: lockstep.LightField(PSF, 9, 9).project(SQUARE), ValueError, r"shape \(2, 9, 9\)"),
        (lambda: lockstep.read_scan("missing.h5"), ValueError, "missing.h5"),
    ],
)
def test_wrong_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def reconstruct(_=None):
    return float(lockstep.ct_reconstruct(np.ones((90, 128), "f4"), padding="edge").sum())


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_hang():
    expected = reconstruct()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(reconstruct, [0]).get(20) == [expected]


def test_other_threads_run_meanwhile():
    plan = lockstep.ct_reconstruct.plan(np.ones((90, 128), "f4"), method="sirt", iterations=100)
    working = threading.Thread(target=plan)
    moments = [time.monotonic()]
    working.start()
    while working.is_alive():
        time.sleep(0.001)
        moments.append(time.monotonic())
    assert len(moments) > 10 and np.diff(moments).max() < (moments[-1] - moments[0]) / 2


def test_a_scan_is_read_as_keywords_with_its_axis(tmp_path):
    y, x = np.mgrid[:64, :64]
    blob = np.exp(-((x - 24) ** 2 + (y - 36) ** 2) / 30).astype("f4")
    sinogram = lockstep.ct_project(blob, angles=90, center=33.0)
    np.save(tmp_path / "scan.npy", sinogram)
    with pytest.warns(match="center="):
        scan = lockstep.read_scan(tmp_path / "scan.npy", center="auto")
    assert scan["center"] == pytest.approx(33, abs=0.2) and np.array_equal(scan["sinogram"], sinogram)
    assert np.abs(lockstep.ct_reconstruct(**scan) - blob).max() < 0.1


def test_a_psf_is_read(tmp_path):
    np.save(tmp_path / "psf.npy", PSF)
    assert np.array_equal(lockstep.read_psf(tmp_path / "psf.npy"), PSF)
