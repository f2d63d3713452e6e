// Tests the C API as a host calls it. Usage: api ARCHIVE, where that was built from `person.json`.

#include "support.h"

int main(int argc, char **argv) {
    CHECK(argc == 2);
    Person person = open_person(argv[1]);
    test_refusals(&person);
    test_frames(&person);
    test_operations(&person);
    test_graphs(&person);
    test_poses(&person);
    test_whole_crowds(&person);
    test_sparse_frames(&person);
    test_readings(&person);
    test_states(&person);
    test_one_shots(&person);
    test_host_poses(&person);
    test_aims(&person);
    test_searching(&person);
    test_skinning(&person);
    close_person(&person);
    printf("the C API of throng %s passed\n", throng_version());
    return 0;
}
