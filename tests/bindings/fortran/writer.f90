! Uses every form of the module with `use mpi`, on a communicator that leaves rank 0 out.
! test_module.py checks what it wrote. The examples cover mpi_f08.
program writer_test
  use, intrinsic :: iso_c_binding
  use mpi
  use riffle
  implicit none

  integer :: world_rank, comm, rank, error
  type(riffle_writer) :: writer

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, min(world_rank, 1), 0, comm, error)
  call MPI_Comm_rank(comm, rank, error)
  if (world_rank == 0) then
    print '(a)', riffle_version()
  else
    call write_every_form()
    call make_mistakes()
  end if
  call MPI_Comm_free(comm, error)
  call MPI_Finalize(error)

contains

  subroutine ok(status)
    integer, intent(in) :: status
    if (status /= RIFFLE_OK) error stop riffle_last_error()
  end subroutine

  subroutine refused(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    if (status /= expected) error stop riffle_status_name(status) // ", expecting: " // words
    if (index(riffle_last_error(), words) == 0) error stop words // " not in " // riffle_last_error()
  end subroutine

  subroutine open_writer(path, names, types)
    character(*), intent(in) :: path, names(:)
    integer(c_int32_t), intent(in) :: types(:)
    type(riffle_schema) :: schema
    type(riffle_options) :: options
    integer :: i
    call ok(riffle_schema_create(schema))
    call ok(riffle_schema_add(schema, names(1), types(1), "eV   "))
    call refused(riffle_schema_add(schema, "step", RIFFLE_I8), RIFFLE_INVALID_ARGUMENT, "step")
    do i = 2, size(names)
      call ok(riffle_schema_add(schema, names(i), types(i)))
    end do
    call ok(riffle_options_create(options))
    call ok(riffle_options_set(options, "key  ", names(1)))
    call ok(riffle_writer_open(comm, path, schema, options, writer))
    call riffle_options_destroy(options)
    call riffle_schema_destroy(schema)
    call riffle_schema_destroy(schema)
    call refused(riffle_schema_add(schema, "late", RIFFLE_I8), RIFFLE_INVALID_ARGUMENT, "NULL")
  end subroutine

  subroutine write_every_form()
    type :: particle
      integer(c_int32_t) :: cell
      real(c_double) :: weight
    end type
    integer, parameter :: capacity = 120
    real(c_double), target :: f64(0:capacity - 1), rows_f64(3, capacity), constant
    real(c_float), target :: f32(capacity), rows_f32(2, capacity)
    integer(c_int8_t), target :: i8(capacity)
    integer(c_int16_t), target :: i16(capacity)
    integer(c_int32_t), target :: i32(capacity), rows_i32(2, capacity)
    integer(c_int64_t), target :: u64(capacity), rows_i64(4, capacity)
    character(3), target :: label(capacity)
    type(particle), target :: particles(capacity)
    integer :: i, k, n

    call open_writer("forms.riffle   ", [character(8) :: "f64", "f32", "i8", "i16", "i32", "u64", &
      "label", "row_f64", "row_f32", "row_i32", "row_i64", "weight", "constant"], &
      [RIFFLE_F64, RIFFLE_F32, RIFFLE_I8, RIFFLE_I16, RIFFLE_I32, RIFFLE_U64, RIFFLE_BYTES(3), &
      RIFFLE_F64, RIFFLE_F32, RIFFLE_I32, RIFFLE_I64, RIFFLE_F64, RIFFLE_F64])
    n = 50 * rank
    constant = 2.5
    do i = 1, capacity
      k = 1000 * rank + i
      f64(i - 1) = k
      f32(i) = k + 0.5
      i8(i) = int(-i, c_int8_t)
      i16(i) = int(-k, c_int16_t)
      i32(i) = k * 100000
      u64(i) = -k
      write(label(i), '(a, i2.2)') "p", mod(i, 100)
      rows_f64(:, i) = k * [1, 2, 3]
      rows_f32(:, i) = k * [4, 5]
      rows_i32(:, i) = k * [6, 7]
      rows_i64(:, i) = k * [8, 9, 10, 11]
      particles(i) = particle(i, k + 0.25_c_double)
    end do

    call ok(riffle_set_dataset_attribute(writer, "deck ", "cold slab   "))
    call ok(riffle_set_dataset_attribute(writer, "mass", 1.5_c_double))
    call ok(riffle_set_dataset_attribute(writer, "box", rows_f32(2, 1:3)))
    call ok(riffle_set_dataset_attribute(writer, "cells", particles(2:4)%cell))
    call ok(riffle_set_dataset_attribute(writer, "seed", 2_c_int64_t**40))
    call ok(riffle_begin_step(writer, 2_c_int64_t**33, 0.125_c_double))
    call ok(riffle_set_step_attribute(writer, "phase", "impact"))
    call ok(riffle_set_step_attribute(writer, "weights", particles(1:2)%weight))
    call ok(riffle_set_step_attribute(writer, "dt", 0.5))
    call ok(riffle_set_step_attribute(writer, "lost", 7))
    call ok(riffle_set_step_attribute(writer, "totals", rows_i64(3:4, 1)))
    call ok(riffle_append(writer, [riffle_column(f64(:n - 1)), riffle_column(f32(:n)), &
      riffle_column(i8(:n)), riffle_column(i16(:n)), riffle_column(i32(:n)), &
      riffle_column(u64(:n)), riffle_column(label(:n)), riffle_column(rows_f64(:, :n), 2), &
      riffle_column(rows_f32(:, :n), 1), riffle_column(rows_i32(:, :n), 2), &
      riffle_column(rows_i64(:, :n), 4), &
      riffle_column(c_loc(particles(1)%weight), storage_size(particles) / 8, n), &
      riffle_column(c_loc(constant), 0, int(n, c_int64_t))]))
    call ok(riffle_end_step(writer))
    call ok(riffle_writer_close(writer))
  end subroutine

  ! Rank 1 appends the columns, and that must fail the step on every rank.
  subroutine spoil_step(columns, words)
    type(riffle_column), intent(in) :: columns(:)
    character(*), intent(in) :: words
    call ok(riffle_begin_step(writer, 1, 0.0_c_double))
    if (rank == 1) call refused(riffle_append(writer, columns), RIFFLE_INVALID_ARGUMENT, words)
    call refused(riffle_end_step(writer), RIFFLE_INVALID_ARGUMENT, "rank 1")
  end subroutine

  subroutine make_mistakes()
    real(c_double), target :: doubles(4), rows(3, 4)
    real(c_float), target :: floats(4)
    doubles = [1, 2, 3, 4]
    floats = 0
    rows = 0

    call open_writer("mistakes.riffle", ["a", "b"], [RIFFLE_F64, RIFFLE_F64])
    call spoil_step([riffle_column(doubles), riffle_column(floats)], &
      "column 2 is an array of f32, but its field is f64")
    call spoil_step([riffle_column(doubles), riffle_column(doubles(:3))], &
      "column 2 has 3 values, but column 1 has 4")
    call spoil_step([riffle_column(doubles(:0)), riffle_column(doubles)], "column 2 has 4 values")
    call spoil_step([riffle_column(doubles), riffle_column(rows, 4)], "NULL")
    call spoil_step([riffle_column(doubles)], "column")

    call ok(riffle_begin_step(writer, 2, 0.0_c_double))
    call ok(riffle_append(writer, [riffle_column(doubles), riffle_column(doubles)]))
    call ok(riffle_abort_step(writer))
    call ok(riffle_begin_step(writer, 3, 0.0_c_double))
    call ok(riffle_append(writer, [riffle_column(doubles), riffle_column(doubles)]))
    call ok(riffle_end_step_async(writer))
    call ok(riffle_wait(writer))
    call ok(riffle_writer_close(writer))
    call refused(riffle_append(writer, [riffle_column(doubles)]), RIFFLE_INVALID_ARGUMENT, "NULL")
  end subroutine

end program
