! SPDX-License-Identifier: LGPL-2.1-or-later
!
! Regions in Fortran.
!
!     gfortran -O2 $(pkg-config --variable=fortran_module perfctr-regions) series.f90 \
!         $(pkg-config --libs perfctr-regions)
!     perfctr regions -- ./a.out
program series
  use perfctr_regions
  implicit none
  character(len=20) :: name = "series"
  integer :: i, total

  call perfctr_region_begin("nothing")
  call perfctr_region_end("nothing")

  call perfctr_region_begin(name)
  total = 0
  do i = 1, 1000
    total = total + mod(i * i, 7)
  end do
  print "(i0)", total
  call perfctr_region_end("series")
end program
