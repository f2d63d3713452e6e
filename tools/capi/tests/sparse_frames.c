// Frames that pose only some characters: packed outputs, placements in every frame, and lag.

#include "support.h"

enum { ROWS = 300 };

static const ThrongLayout BONES = {.size = sizeof BONES,
                                   .content = THRONG_CONTENT_BONES,
                                   .format = THRONG_FORMAT_POSITION_ROTATION,
                                   .world_space = true};

static Stage with_second_output(const Person *person, size_t rows, const ThrongLayout *layout) {
    ThrongCrowdBuilder *settings = settings_of(gait_program(person), rows);
    OK(throng_crowd_builder_add_output(settings, layout));
    Stage stage = open_stage(settings);
    for (size_t row = 0; row < rows; row++) play(&stage, row, person->walk, 0.004f * (float)row);
    return stage;
}

static ThrongStatus update(Stage *stage, ThrongBuffer second) {
    const ThrongBuffer buffers[] = {stage->out, second};
    const ThrongFrame frame = {.size = sizeof frame, .buffers = buffers, .buffer_count = 2, .seconds = 0.01f};
    return throng_crowd_update(stage->crowd, &frame);
}

// The buffer has just the size that is asked for, so valgrind sees any write beyond it.
static void a_packed_buffer_needs_only_the_rows_that_are_due(const Person *person) {
    ThrongLayout layout = BONES;
    layout.packed = true;
    Stage stage = with_second_output(person, ROWS, &layout);
    const size_t stride = stage.out.stride;
    char *all = stage.out.memory;
    bool culled[ROWS];
    uint32_t rows[ROWS];
    size_t due, written;
    for (size_t row = 0; row < ROWS; row++) culled[row] = row % 10 != 7;
    OK(throng_crowd_set_culled_all(stage.crowd, culled, ROWS));
    OK(throng_crowd_due_count(stage.crowd, &due));
    CHECK(due == ROWS / 10);
    char *packed = malloc(due * stride);
    FAILS(update(&stage, (ThrongBuffer){packed, due * stride - 1, 0}), WRONG_SIZE, "bytes");
    FAILS(update(&stage, (ThrongBuffer){all + stride, due * stride, 0}), INVALID, "overlap");
    OK(update(&stage, (ThrongBuffer){packed, due * stride, 0}));
    OK(throng_crowd_packed_rows(stage.crowd, rows, ROWS, &written));
    CHECK(written == due && at(&stage, person, 297, "head")[1] > 1);
    for (size_t index = 0; index < due; index++) {
        CHECK(!memcmp(packed + index * stride, all + rows[index] * stride, stride));
    }

    // A list of visible rows packs closer, but the buffer is measured without it.
    ThrongBuffer buffers[] = {stage.out, {packed, stride, 0}};
    const ThrongFrame frame = {.size = sizeof frame,
                               .buffers = buffers,
                               .buffer_count = 2,
                               .visible_rows = (uint32_t[]){297},
                               .visible_count = 1};
    FAILS(throng_crowd_update(stage.crowd, &frame), WRONG_SIZE, "bytes");
    buffers[1].bytes = due * stride;
    OK(throng_crowd_update(stage.crowd, &frame));
    CHECK(!memcmp(packed, all + 297 * stride, stride));

    // When nobody is due the buffer may be empty, and then overlaps nothing.
    memset(culled, 1, sizeof culled);
    OK(throng_crowd_set_culled_all(stage.crowd, culled, ROWS));
    OK(update(&stage, (ThrongBuffer){NULL, 0, 0}));
    OK(update(&stage, (ThrongBuffer){all + stride, 0, 0}));
    free(packed);
    close_stage(&stage);
}

static void a_placement_follows_a_character_that_is_seldom_posed(const Person *person) {
    ThrongLayout layout = {.size = sizeof layout,
                           .content = THRONG_CONTENT_PLACEMENT,
                           .format = THRONG_FORMAT_POSITION_ROTATION,
                           .every_frame = true};
    Stage stage = with_second_output(person, 1, &layout);
    float placement[8];
    OK(throng_crowd_set_interval(stage.crowd, in_row(&stage, 0), 4));
    for (float x = 0; x < 4; x++) {
        OK(throng_crowd_place(stage.crowd, in_row(&stage, 0), throng_placement(x, 0, 0, 0)));
        OK(update(&stage, (ThrongBuffer){placement, sizeof placement, 0}));
        CHECK(placement[0] == x);
    }
    close_stage(&stage);

    ThrongCrowd *crowd;
    ThrongCrowdBuilder *settings = settings_of(gait_program(person), 1);
    layout.packed = true;
    OK(throng_crowd_builder_add_output(settings, &layout));
    FAILS(throng_crowd_build(settings, &crowd), INVALID, "every_frame");
    throng_crowd_builder_free(settings);
}

static void the_layout_of_an_older_host_is_not_packed(const Person *person) {
    ThrongLayout older = BONES;
    older.size = offsetof(ThrongLayout, packed);
    older.packed = older.every_frame = true;
    memset(older.reserved, 0xff, sizeof older.reserved);
    Stage stage = with_second_output(person, 1, &older);
    OK(throng_crowd_set_culled(stage.crowd, in_row(&stage, 0), true));
    FAILS(update(&stage, (ThrongBuffer){NULL, 0, 0}), WRONG_SIZE, "bytes");
    close_stage(&stage);
}

static float time_in(const Stage *stage, size_t row) {
    float seconds;
    OK(throng_crowd_time(stage->crowd, in_row(stage, row), 0, &seconds));
    return seconds;
}

static void a_character_that_lags_catches_up_when_it_is_posed(const Person *person) {
    ThrongCrowdBuilder *settings = settings_of(gait_program(person), 2);
    uint8_t frames;
    OK(throng_crowd_builder_set_advance_interval(settings, 5));
    Stage stage = open_stage(settings);
    OK(throng_crowd_advance_interval(stage.crowd, in_row(&stage, 1), &frames));
    CHECK(frames == 5);
    FAILS(throng_crowd_set_advance_interval_all(stage.crowd, &frames, 1), WRONG_SIZE, "intervals");
    OK(throng_crowd_set_advance_interval_all(stage.crowd, (uint8_t[]){0, 0}, 2));
    OK(throng_crowd_set_advance_interval(stage.crowd, in_row(&stage, 0), 1));
    OK(throng_crowd_set_culled_all(stage.crowd, (bool[]){true, true}, 2));
    for (size_t row = 0; row < 2; row++) play(&stage, row, person->walk, 0);
    for (int frame = 0; frame < 20; frame++) step(&stage, 0.05f);
    CHECK(fabsf(time_in(&stage, 0) - 1) < 1e-4f && time_in(&stage, 1) < 0.5f);
    OK(throng_crowd_set_culled(stage.crowd, in_row(&stage, 1), false));
    step(&stage, 0.05f);
    CHECK(fabsf(time_in(&stage, 1) - 1.05f) < 1e-4f);
    close_stage(&stage);
}

static void footfalls_are_events_if_asked_for(const Person *person) {
    for (size_t asked = 0; asked < 2; asked++) {
        ThrongCrowdBuilder *settings = settings_of(gait_program(person), 1);
        size_t left = 0, right = 0;
        if (asked) OK(throng_crowd_builder_add_footfall_events(settings));
        Stage stage = open_stage(settings);
        play(&stage, 0, person->walk, 0);
        // One cycle of the walk takes 4/3 s.
        for (int frame = 0; frame < 4; frame++) {
            step(&stage, 1.0f / 3);
            left += fired(&stage, "left_foot_down");
            right += fired(&stage, "right_foot_down");
        }
        CHECK(left == asked && right == asked);
        close_stage(&stage);
    }
    FAILS(throng_crowd_builder_add_footfall_events(NULL), INVALID, "null");
    FAILS(throng_crowd_builder_set_advance_interval(NULL, 1), INVALID, "null");
}

void test_sparse_frames(const Person *person) {
    a_packed_buffer_needs_only_the_rows_that_are_due(person);
    a_placement_follows_a_character_that_is_seldom_posed(person);
    the_layout_of_an_older_host_is_not_packed(person);
    a_character_that_lags_catches_up_when_it_is_posed(person);
    footfalls_are_events_if_asked_for(person);
}
