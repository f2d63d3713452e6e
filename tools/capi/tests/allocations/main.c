// Counts the library's allocations. Usage: allocations ARCHIVE, where that was built from
// `person.json`. It is linked with the static library and with `--wrap` for each function below, so
// that the library's allocations pass through here.

#include "counting.h"

size_t allocations;

#define COUNTED(result, name, parameters, arguments)                                               \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters {                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }

COUNTED(void *, malloc, (size_t bytes), (bytes))
COUNTED(void *, calloc, (size_t count, size_t bytes), (count, bytes))
COUNTED(void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNTED(int, posix_memalign, (void **out, size_t alignment, size_t bytes), (out, alignment, bytes))

int main(int argc, char **argv) {
    CHECK(argc == 2);
    Person person = open_person(argv[1]);
    count_direct_calls(&person);
    count_crowd_calls(&person);
    return 0;
}
