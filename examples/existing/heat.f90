! Code that knows nothing of Lockstep: one explicit step of the heat equation, with the edges held fixed.
module material
  implicit none
  real(8), parameter :: diffusivity = 0.2d0
end module material

subroutine heat_step(nx, ny, old, new)
  use material
  implicit none
  integer, intent(in) :: nx, ny
  real(8), intent(in) :: old(nx, ny)
  real(8), intent(out) :: new(nx, ny)
  new = old
  new(2:nx-1, 2:ny-1) = old(2:nx-1, 2:ny-1) + diffusivity * (old(1:nx-2, 2:ny-1) + old(3:nx, 2:ny-1) &
                        + old(2:nx-1, 1:ny-2) + old(2:nx-1, 3:ny) - 4 * old(2:nx-1, 2:ny-1))
end subroutine heat_step
