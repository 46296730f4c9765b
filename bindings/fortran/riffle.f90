! Riffle: writing a dataset from a Fortran MPI program.
!
! The procedures are those of riffle.h and write.h, which say what each does and which are
! collective. Functions return a status, RIFFLE_OK on success. Trailing blanks of a string are
! ignored, and releasing a handle clears it.
module riffle
  use mpi_f08, only: MPI_Comm
  use riffle_c_api
  use riffle_columns
  implicit none
  private

  public :: RIFFLE_OK, RIFFLE_INVALID_ARGUMENT, RIFFLE_NOT_FOUND, RIFFLE_EXISTS, RIFFLE_IO_ERROR
  public :: RIFFLE_NO_SPACE, RIFFLE_NO_MEMORY, RIFFLE_DAMAGED, RIFFLE_NEWER_FORMAT, RIFFLE_STALE
  public :: RIFFLE_OUT_OF_ORDER, RIFFLE_MISMATCH, RIFFLE_DISPLACED, RIFFLE_MPI_ERROR
  public :: RIFFLE_CANCELLED, RIFFLE_INTERNAL_ERROR
  public :: RIFFLE_I8, RIFFLE_I16, RIFFLE_I32, RIFFLE_I64, RIFFLE_U8, RIFFLE_U16, RIFFLE_U32
  public :: RIFFLE_U64, RIFFLE_F32, RIFFLE_F64, RIFFLE_BYTES
  public :: riffle_version, riffle_status_name, riffle_last_error
  public :: riffle_schema_create, riffle_schema_add, riffle_schema_destroy
  public :: riffle_options_create, riffle_options_set, riffle_options_destroy
  public :: riffle_writer_open, riffle_begin_step, riffle_column, riffle_append, riffle_end_step
  public :: riffle_abort_step, riffle_set_dataset_attribute, riffle_set_step_attribute
  public :: riffle_end_step_async, riffle_wait, riffle_writer_close

  type, public :: riffle_schema
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int32_t), allocatable :: types(:)
  end type

  type, public :: riffle_options
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: riffle_writer
    private
    type(c_ptr) :: handle = c_null_ptr
    integer(c_int32_t), allocatable :: types(:)
  end type

  ! The communicator is an integer from `use mpi` or mpif.h, or a type(MPI_Comm) from mpi_f08.
  interface riffle_writer_open
    module procedure open_integer, open_f08
  end interface

  interface riffle_begin_step
    module procedure begin_i32, begin_i64
  end interface

  ! The value is a string, a number, or an array of numbers.
  interface riffle_set_dataset_attribute
    module procedure dataset_text, dataset_i32, dataset_i64, dataset_f32, dataset_f64
  end interface

  interface riffle_set_step_attribute
    module procedure step_text, step_i32, step_i64, step_f32, step_f64
  end interface

contains

  function riffle_version() result(text)
    character(:), allocatable :: text
    text = fortran_string(c_version())
  end function

  function riffle_status_name(status) result(text)
    integer, intent(in) :: status
    character(:), allocatable :: text
    text = fortran_string(c_status_name(int(status, c_int)))
  end function

  function riffle_last_error() result(text)
    character(:), allocatable :: text
    text = fortran_string(c_last_error())
  end function

  integer function riffle_schema_create(schema) result(status)
    type(riffle_schema), intent(out) :: schema
    allocate(schema%types(0))
    status = c_schema_create(schema%handle)
  end function

  integer function riffle_schema_add(schema, name, type, unit) result(status)
    type(riffle_schema), intent(inout) :: schema
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: type
    character(*), intent(in), optional :: unit
    if (present(unit)) then
      status = c_schema_add(schema%handle, c_string(name), type, c_string(unit))
    else
      status = c_schema_add(schema%handle, c_string(name), type, c_null_char)
    end if
    if (status == RIFFLE_OK) schema%types = [schema%types, type]
  end function

  subroutine riffle_schema_destroy(schema)
    type(riffle_schema), intent(inout) :: schema
    call c_schema_destroy(schema%handle)
    schema = riffle_schema()
  end subroutine

  integer function riffle_options_create(options) result(status)
    type(riffle_options), intent(out) :: options
    status = c_options_create(options%handle)
  end function

  integer function riffle_options_set(options, name, value) result(status)
    type(riffle_options), intent(inout) :: options
    character(*), intent(in) :: name, value
    status = c_options_set(options%handle, c_string(name), c_string(value))
  end function

  subroutine riffle_options_destroy(options)
    type(riffle_options), intent(inout) :: options
    call c_options_destroy(options%handle)
    options = riffle_options()
  end subroutine

  integer function open_integer(comm, path, schema, options, writer) result(status)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    type(riffle_schema), intent(in) :: schema
    type(riffle_options), intent(in) :: options
    type(riffle_writer), intent(out) :: writer
    status = c_writer_open_fortran(int(comm, c_int), c_string(path), schema%handle, &
      options%handle, writer%handle)
    if (status == RIFFLE_OK) writer%types = schema%types
  end function

  integer function open_f08(comm, path, schema, options, writer) result(status)
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(riffle_schema), intent(in) :: schema
    type(riffle_options), intent(in) :: options
    type(riffle_writer), intent(out) :: writer
    status = open_integer(comm%MPI_VAL, path, schema, options, writer)
  end function

  integer function begin_i64(writer, step, time) result(status)
    type(riffle_writer), intent(in) :: writer
    integer(c_int64_t), intent(in) :: step
    real(c_double), intent(in) :: time
    status = c_begin_step(writer%handle, step, time)
  end function

  integer function begin_i32(writer, step, time) result(status)
    type(riffle_writer), intent(in) :: writer
    integer(c_int32_t), intent(in) :: step
    real(c_double), intent(in) :: time
    status = begin_i64(writer, int(step, c_int64_t), time)
  end function

  ! The columns come in the schema's order, and their length is the number of records.
  integer function riffle_append(writer, columns) result(status)
    type(riffle_writer), intent(in) :: writer
    type(riffle_column), intent(in) :: columns(:)
    if (allocated(writer%types)) then
      status = append_columns(writer%handle, writer%types, columns)
    else
      status = append_columns(writer%handle, [integer(c_int32_t) ::], columns)
    end if
  end function

  integer function riffle_end_step(writer) result(status)
    type(riffle_writer), intent(in) :: writer
    status = c_end_step(writer%handle)
  end function

  integer function riffle_end_step_async(writer) result(status)
    type(riffle_writer), intent(in) :: writer
    status = c_end_step_async(writer%handle)
  end function

  integer function riffle_wait(writer) result(status)
    type(riffle_writer), intent(in) :: writer
    status = c_wait(writer%handle)
  end function

  integer function riffle_abort_step(writer) result(status)
    type(riffle_writer), intent(in) :: writer
    status = c_abort_step(writer%handle)
  end function

  integer function riffle_writer_close(writer) result(status)
    type(riffle_writer), intent(inout) :: writer
    status = c_writer_close(writer%handle)
    writer = riffle_writer()
  end function

  integer function dataset_text(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    character(*), target, intent(in) :: value
    status = c_set_dataset_attribute(writer%handle, c_string(name), RIFFLE_TEXT, c_loc(value), &
      len_trim(value, c_size_t))
  end function

  integer function dataset_i32(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int32_t), target, contiguous, intent(in) :: value(..)
    status = c_set_dataset_attribute(writer%handle, c_string(name), RIFFLE_I32, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function dataset_i64(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int64_t), target, contiguous, intent(in) :: value(..)
    status = c_set_dataset_attribute(writer%handle, c_string(name), RIFFLE_I64, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function dataset_f32(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    real(c_float), target, contiguous, intent(in) :: value(..)
    status = c_set_dataset_attribute(writer%handle, c_string(name), RIFFLE_F32, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function dataset_f64(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    real(c_double), target, contiguous, intent(in) :: value(..)
    status = c_set_dataset_attribute(writer%handle, c_string(name), RIFFLE_F64, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function step_text(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    character(*), target, intent(in) :: value
    status = c_set_step_attribute(writer%handle, c_string(name), RIFFLE_TEXT, c_loc(value), &
      len_trim(value, c_size_t))
  end function

  integer function step_i32(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int32_t), target, contiguous, intent(in) :: value(..)
    status = c_set_step_attribute(writer%handle, c_string(name), RIFFLE_I32, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function step_i64(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int64_t), target, contiguous, intent(in) :: value(..)
    status = c_set_step_attribute(writer%handle, c_string(name), RIFFLE_I64, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function step_f32(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    real(c_float), target, contiguous, intent(in) :: value(..)
    status = c_set_step_attribute(writer%handle, c_string(name), RIFFLE_F32, c_loc(value), &
      size(value, kind=c_size_t))
  end function

  integer function step_f64(writer, name, value) result(status)
    type(riffle_writer), intent(in) :: writer
    character(*), intent(in) :: name
    real(c_double), target, contiguous, intent(in) :: value(..)
    status = c_set_step_attribute(writer%handle, c_string(name), RIFFLE_F64, c_loc(value), &
      size(value, kind=c_size_t))
  end function

end module
