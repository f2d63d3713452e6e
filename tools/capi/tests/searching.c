// Motion matching in the database of `person.json`.

#include "support.h"

#define STEP 0.02f

static ThrongTags tags_of(const ThrongDatabase *database, bool is_fast) {
    ThrongTags tags;
    const char *fast = "fast";
    OK(throng_database_tags(database, &fast, is_fast, &fast, !is_fast, &tags));
    return tags;
}

static ThrongCurrentTake take_in(const Stage *stage, size_t row) {
    ThrongCurrentTake take;
    THRONG_INIT(take);
    OK(throng_crowd_current_take(stage->crowd, in_row(stage, row), &take));
    return take;
}

static bool plays(const Stage *stage, size_t row, const ThrongClip *clip) {
    return throng_clip_is_same(take_in(stage, row).clip, clip);
}

static void mistakes_are_refused(const Person *person, const ThrongDatabase *database) {
    ThrongDatabase *other;
    ThrongTags tags;
    ThrongText name;
    const char *typo = "fats", *fast = "fast";
    FAILS(throng_archive_database(person->archive, "poeple", NULL, 0, &other), UNKNOWN_NAME, "people");
    CHECK(other == NULL);
    CHECK(throng_archive_database_name(person->archive, 1, &name) != THRONG_STATUS_OK);
    FAILS(throng_database_tags(database, &typo, 1, NULL, 0, &tags), UNKNOWN_NAME, "fast");
    FAILS(throng_database_tags(database, &fast, 1, &fast, 1, &tags), INVALID, "no entry");

    Stage stage = open_stage(settings_of(gait_program(person), 1));
    FAILS(throng_crowd_set_intent(stage.crowd, in_row(&stage, 0), (ThrongIntent){0}), INVALID,
          "no motion search");
    close_stage(&stage);
}

// Two people go along +X at one speed. Their tags have the first walk and the second run.
static void people_keep_to_their_paths_and_tags(const Person *person, const ThrongDatabase *database) {
    ThrongProgramBuilder *builder;
    ThrongMotionSearch *search;
    ThrongTags read;
    OK(throng_motion_search_new(database, &search));
    OK(throng_motion_search_set_leash(search, 0.05f));
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_motion_search(builder, search));
    OK(throng_program_plant_feet(builder, throng_weight_constant(1), false));
    throng_motion_search_free(search);
    Stage stage = open_stage(settings_of(builder, 2));

    const ThrongTags tags[] = {tags_of(database, false), tags_of(database, true)};
    OK(throng_crowd_set_tags_all(stage.crowd, tags, 2));
    OK(throng_crowd_tags(stage.crowd, in_row(&stage, 1), &read));
    CHECK(read == tags[1]);
    ThrongWaypoint point = {0};
    for (size_t row = 0; row < 2; row++) {
        OK(throng_crowd_start_walking(stage.crowd, in_row(&stage, row), point, (float[]){1, 0, 0}, 7));
    }
    for (int number = 1; number <= 60; number++) {
        const float x = point.position[0] = STEP * (float)number;
        const ThrongIntent path = {.kind = THRONG_INTENT_PATH,
                                   .points = {{x + 1.f / 3}, {x + 2.f / 3}, {x + 1}}};
        OK(throng_crowd_walk_all(stage.crowd, (ThrongWaypoint[]){point, point}, 2));
        OK(throng_crowd_set_intent_all(stage.crowd, (ThrongIntent[]){path, path}, 2));
        step(&stage, STEP);
        CHECK(plays(&stage, 0, person->walk) && plays(&stage, 1, person->run));
        const ThrongCurrentTake take = take_in(&stage, 0);
        CHECK(distance(take.root.position, point.position) < 0.0501f && take.pace > 0);
    }
    CHECK(fabsf(at(&stage, person, 0, "hips")[0] - point.position[0]) < 0.2f);

    const ThrongCharacter first = in_row(&stage, 0);
    FAILS(throng_crowd_set_intent(stage.crowd, first, (ThrongIntent){.kind = 9}), INVALID, "INTENT");
    const ThrongIntent lost = {.kind = THRONG_INTENT_VELOCITY, .points = {{NAN}}};
    FAILS(throng_crowd_set_intent(stage.crowd, first, lost), INVALID, "finite");
    OK(throng_crowd_set_tags(stage.crowd, first, tags[1]));
    step(&stage, 0.3f);
    CHECK(plays(&stage, 0, person->run) && take_in(&stage, 0).since_jump == 0);
    close_stage(&stage);
}

static void a_state_of_a_machine_carries_an_unleashed_person(const Person *person,
                                                             const ThrongDatabase *database) {
    ThrongProgramBuilder *builder;
    ThrongMotionSearch *search;
    ThrongMotion *motion;
    ThrongMachine *machine;
    ThrongGraph *graph;
    ThrongPlacement placement;
    OK(throng_motion_search_new(database, &search));
    OK(throng_motion_search_unleash(search));
    OK(throng_motion_from_search(search, &motion));
    OK(throng_machine_new("main", &machine));
    OK(throng_machine_add_state(machine, "walk", motion));
    OK(throng_graph_from_machine(machine, &graph));
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_graph(builder, graph));
    throng_graph_free(graph);
    throng_machine_free(machine);
    throng_motion_free(motion);
    throng_motion_search_free(search);
    ThrongCrowdBuilder *settings = settings_of(builder, 1);
    OK(throng_crowd_builder_set_root_motion(settings, THRONG_ROOT_MOTION_APPLY));
    Stage stage = open_stage(settings);

    const ThrongIntent ahead = {.kind = THRONG_INTENT_VELOCITY, .points = {{0, 0, 1}}};
    OK(throng_crowd_set_intent(stage.crowd, in_row(&stage, 0), ahead));
    for (int number = 0; number < 150; number++) step(&stage, STEP);
    OK(throng_crowd_placement(stage.crowd, in_row(&stage, 0), &placement));
    CHECK(placement.position[2] > 2 && placement.position[2] < 3.3f);
    close_stage(&stage);
}

void test_searching(const Person *person) {
    ThrongArchiveInfo info = {.size = sizeof info};
    ThrongDatabase *database;
    ThrongText name;
    OK(throng_archive_info(person->archive, &info));
    OK(throng_archive_database_name(person->archive, 0, &name));
    CHECK(info.databases == 1 && says(name, "people"));
    OK(throng_archive_database(person->archive, NULL, NULL, 0, &database));
    mistakes_are_refused(person, database);
    people_keep_to_their_paths_and_tags(person, database);
    a_state_of_a_machine_carries_an_unleashed_person(person, database);
    throng_database_free(database);
}
