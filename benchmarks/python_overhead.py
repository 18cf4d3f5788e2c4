"""What a timed call carries of Lockstep's own: the time of a function that does nothing."""

import lockstep

nothing = lockstep.case(name="nothing", x=lockstep.inout("f32[16]"))(lambda x: None)

if __name__ == "__main__":
    (timed,) = nothing.sweep(warm=True).problems
    print(f"A timed call of an empty function takes {timed['seconds'] * 1e6:.2f} us.")
