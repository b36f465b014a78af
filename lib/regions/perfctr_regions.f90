! SPDX-License-Identifier: LGPL-2.1-or-later
!
! Regions for Fortran. Compile this file with the program, and link with -lperfctr-regions.
!
!     use perfctr_regions
!     call perfctr_region_begin("solve")
!     call perfctr_region_end("solve")
!
! Spaces at the end of a name are ignored.
module perfctr_regions
  use, intrinsic :: iso_c_binding, only: c_char, c_funloc, c_funptr, c_int, c_size_t
  implicit none
  private
  public :: perfctr_region_begin, perfctr_region_end

  integer(c_int), parameter :: step_begin = 0, step_end = 1

  interface
    subroutine step_padded(name, length, step, empty) bind(c, name="perfctr_regions_step_padded")
      import :: c_char, c_funptr, c_int, c_size_t
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
      integer(c_int), value :: step
      type(c_funptr), value :: empty
    end subroutine
  end interface

contains

  recursive subroutine perfctr_region_begin(name)
    character(len=*), intent(in) :: name

    call step_padded(name, len(name, c_size_t), step_begin, c_funloc(empty_region))
  end subroutine

  recursive subroutine perfctr_region_end(name)
    character(len=*), intent(in) :: name

    call step_padded(name, len(name, c_size_t), step_end, c_funloc(empty_region))
  end subroutine

  ! The library runs this to find the cost of measuring.
  recursive subroutine empty_region() bind(c, name="perfctr_regions_empty_fortran")
    call perfctr_region_begin("-")
    call perfctr_region_end("-")
  end subroutine

end module
