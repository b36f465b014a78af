# SPDX-License-Identifier: LGPL-2.1-or-later
#
#	cmake -S . -B build && cmake --build build
#	perfctr regions -- build/guard

cmake_minimum_required(VERSION 3.13)
project(regions_examples C CXX)
find_package(perfctr REQUIRED)

add_executable(guard guard.cpp)
target_link_libraries(guard PRIVATE perfctr::regions)

find_package(OpenMP REQUIRED COMPONENTS C)
add_executable(openmp openmp.c)
target_link_libraries(openmp PRIVATE perfctr::regions_static OpenMP::OpenMP_C)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
	enable_language(Fortran)
	add_executable(series series.f90 ${perfctr_FORTRAN_MODULE})
	target_link_libraries(series PRIVATE perfctr::regions)
endif()
