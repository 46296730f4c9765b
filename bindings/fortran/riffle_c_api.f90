! The C API as Fortran sees it. Programs use the module `riffle` instead.
module riffle_c_api
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: RIFFLE_OK = 0
  integer(c_int), parameter :: RIFFLE_INVALID_ARGUMENT = 1
  integer(c_int), parameter :: RIFFLE_NOT_FOUND = 2
  integer(c_int), parameter :: RIFFLE_EXISTS = 3
  integer(c_int), parameter :: RIFFLE_IO_ERROR = 4
  integer(c_int), parameter :: RIFFLE_NO_SPACE = 5
  integer(c_int), parameter :: RIFFLE_NO_MEMORY = 6
  integer(c_int), parameter :: RIFFLE_DAMAGED = 7
  integer(c_int), parameter :: RIFFLE_NEWER_FORMAT = 8
  integer(c_int), parameter :: RIFFLE_STALE = 9
  integer(c_int), parameter :: RIFFLE_OUT_OF_ORDER = 10
  integer(c_int), parameter :: RIFFLE_MISMATCH = 11
  integer(c_int), parameter :: RIFFLE_DISPLACED = 12
  integer(c_int), parameter :: RIFFLE_MPI_ERROR = 13
  integer(c_int), parameter :: RIFFLE_CANCELLED = 14
  integer(c_int), parameter :: RIFFLE_INTERNAL_ERROR = 15

  integer(c_int32_t), parameter :: RIFFLE_I8 = 1
  integer(c_int32_t), parameter :: RIFFLE_I16 = 2
  integer(c_int32_t), parameter :: RIFFLE_I32 = 3
  integer(c_int32_t), parameter :: RIFFLE_I64 = 4
  integer(c_int32_t), parameter :: RIFFLE_U8 = 5
  integer(c_int32_t), parameter :: RIFFLE_U16 = 6
  integer(c_int32_t), parameter :: RIFFLE_U32 = 7
  integer(c_int32_t), parameter :: RIFFLE_U64 = 8
  integer(c_int32_t), parameter :: RIFFLE_F32 = 9
  integer(c_int32_t), parameter :: RIFFLE_F64 = 10
  integer(c_int32_t), parameter :: RIFFLE_TEXT = 11
  integer(c_int32_t), parameter :: RIFFLE_BYTES_BASE = 65536
  integer, parameter :: RIFFLE_TYPE_NAME_SIZE = 16

  type, bind(c) :: c_column
    type(c_ptr) :: data
    integer(c_ptrdiff_t) :: stride
  end type

  interface
    type(c_ptr) function c_version() bind(c, name="riffle_version")
      import
    end function

    type(c_ptr) function c_status_name(status) bind(c, name="riffle_status_name")
      import
      integer(c_int), value :: status
    end function

    type(c_ptr) function c_last_error() bind(c, name="riffle_last_error")
      import
    end function

    subroutine c_set_last_error(message) bind(c, name="riffle_set_last_error")
      import
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    integer(c_int) function c_type_name(type, name) bind(c, name="riffle_type_name")
      import
      integer(c_int32_t), value :: type
      character(kind=c_char), intent(out) :: name(*)
    end function

    integer(c_int) function c_schema_create(schema) bind(c, name="riffle_schema_create")
      import
      type(c_ptr), intent(out) :: schema
    end function

    subroutine c_schema_destroy(schema) bind(c, name="riffle_schema_destroy")
      import
      type(c_ptr), value :: schema
    end subroutine

    integer(c_int) function c_schema_add(schema, name, type, unit) bind(c, name="riffle_schema_add")
      import
      type(c_ptr), value :: schema
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: type
      character(kind=c_char), intent(in) :: unit(*)
    end function

    integer(c_int) function c_options_create(options) bind(c, name="riffle_options_create")
      import
      type(c_ptr), intent(out) :: options
    end function

    subroutine c_options_destroy(options) bind(c, name="riffle_options_destroy")
      import
      type(c_ptr), value :: options
    end subroutine

    integer(c_int) function c_options_set(options, name, value) bind(c, name="riffle_options_set")
      import
      type(c_ptr), value :: options
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function

    integer(c_int) function c_writer_open_fortran(comm, path, schema, options, writer) &
        bind(c, name="riffle_writer_open_fortran")
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: schema, options
      type(c_ptr), intent(out) :: writer
    end function

    integer(c_int) function c_begin_step(writer, step, time) bind(c, name="riffle_begin_step")
      import
      type(c_ptr), value :: writer
      integer(c_int64_t), value :: step
      real(c_double), value :: time
    end function

    integer(c_int) function c_append(writer, columns, column_count, count) &
        bind(c, name="riffle_append")
      import
      type(c_ptr), value :: writer
      type(c_column), intent(in) :: columns(*)
      integer(c_size_t), value :: column_count, count
    end function

    integer(c_int) function c_end_step(writer) bind(c, name="riffle_end_step")
      import
      type(c_ptr), value :: writer
    end function

    integer(c_int) function c_end_step_async(writer) bind(c, name="riffle_end_step_async")
      import
      type(c_ptr), value :: writer
    end function

    integer(c_int) function c_wait(writer) bind(c, name="riffle_wait")
      import
      type(c_ptr), value :: writer
    end function

    integer(c_int) function c_abort_step(writer) bind(c, name="riffle_abort_step")
      import
      type(c_ptr), value :: writer
    end function

    integer(c_int) function c_set_dataset_attribute(writer, name, type, data, count) &
        bind(c, name="riffle_set_dataset_attribute")
      import
      type(c_ptr), value :: writer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: type
      type(c_ptr), value :: data
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_set_step_attribute(writer, name, type, data, count) &
        bind(c, name="riffle_set_step_attribute")
      import
      type(c_ptr), value :: writer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: type
      type(c_ptr), value :: data
      integer(c_size_t), value :: count
    end function

    integer(c_int) function c_writer_close(writer) bind(c, name="riffle_writer_close")
      import
      type(c_ptr), value :: writer
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  elemental integer(c_int32_t) function RIFFLE_BYTES(n)
    integer, intent(in) :: n
    RIFFLE_BYTES = RIFFLE_BYTES_BASE + n
  end function

  ! Trailing blanks are padding, as everywhere in Fortran.
  pure function c_string(text)
    character(*), intent(in) :: text
    character(kind=c_char, len=len_trim(text) + 1) :: c_string
    c_string = trim(text) // c_null_char
  end function

  function fortran_string(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)
    call c_f_pointer(address, characters, [c_strlen(address)])
    allocate(character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

end module
