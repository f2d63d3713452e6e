// Clips that play once. Rows 0 and 1 walk, and row 2 runs, which takes 2/3 s.

#include "support.h"

static Stage shooters(const Person *person, const ThrongMask *upper) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongOneShotSlot slot;
    FAILS(throng_program_one_shots(builder, person->gaits, NULL, 0, NULL, &slot), INVALID, "null");
    FAILS(throng_program_one_shots(builder, person->gaits, NULL, 1, "done", &slot), INVALID, "null");
    OK(throng_program_one_shots(builder, person->gaits, &upper, 1, "done", &slot));
    CHECK(slot == 0);
    Stage stage = open_stage(settings_of(builder, 3));
    for (size_t row = 0; row < 3; row++) play(&stage, row, row == 2 ? person->run : person->walk, 0);
    return stage;
}

static const ThrongClip *shot_of(const Stage *stage) {
    const ThrongClip *clip;
    OK(throng_crowd_one_shot(stage->crowd, in_row(stage, 1), 0, &clip));
    return clip;
}

static void a_shot_covers_the_pose_until_it_is_done(const Person *person, const ThrongMask *upper) {
    Stage stage = shooters(person, upper);
    const ThrongOneShot shot = {.size = sizeof shot, .clip = person->run, .fade_out = 0.1f};
    size_t done = 0;
    CHECK(shot_of(&stage) == NULL);
    OK(throng_crowd_play_one_shot(stage.crowd, in_row(&stage, 1), 0, &shot));
    step(&stage, 0.05f);
    CHECK(throng_clip_is_same(shot_of(&stage), person->run));
    CHECK(apart(&stage, person, 1, 2, "leftFoot") < 1e-3f && apart(&stage, person, 1, 0, "leftFoot") > 0.05f);
    for (int frame = 0; frame < 8; frame++) {
        step(&stage, 0.1f);
        done += fired(&stage, "done");
    }
    CHECK(done == 1 && shot_of(&stage) == NULL && apart(&stage, person, 1, 0, "leftFoot") < 1e-4f);
    close_stage(&stage);
}

static void a_slow_masked_shot_leaves_the_legs_and_can_be_stopped(const Person *person, const ThrongMask *upper) {
    Stage stage = shooters(person, upper);
    const ThrongOneShot shot = {
        .size = sizeof shot, .clip = person->run, .mask = upper, .fade_in = 0.1f, .speed = 0.5f};
    OK(throng_crowd_play_one_shot(stage.crowd, in_row(&stage, 1), 0, &shot));
    for (int frame = 0; frame < 10; frame++) step(&stage, 0.1f);
    CHECK(apart(&stage, person, 1, 0, "leftHand") > 0.05f && apart(&stage, person, 1, 0, "leftFoot") < 1e-4f);
    OK(throng_crowd_stop_one_shot(stage.crowd, in_row(&stage, 1), 0, 0.1f));
    CHECK(shot_of(&stage) == NULL);
    for (int frame = 0; frame < 5; frame++) {
        step(&stage, 0.1f);
        CHECK(fired(&stage, "done") == 0);
    }
    CHECK(apart(&stage, person, 1, 0, "leftHand") < 1e-4f);
    close_stage(&stage);
}

static void wrong_shots_are_refused(const Person *person, const ThrongMask *upper) {
    Stage stage = shooters(person, upper);
    const ThrongCharacter one = in_row(&stage, 1);
    ThrongOneShot shot = {.size = sizeof shot};
    ThrongMask *head;
    const ThrongClip *clip;
    OK(throng_mask_subtree(person->archive, "head", 0, &head));
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 0, NULL), INVALID, "null");
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 0, &shot), INVALID, "Clip is null");
    shot.clip = person->run;
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 7, &shot), INVALID, "no slot");
    shot.time = 99;
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 0, &shot), INVALID, "start at 99");
    shot.time = 0;
    shot.mask = head;
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 0, &shot), INVALID, "mask");
    shot.speed = -1;
    FAILS(throng_crowd_play_one_shot(stage.crowd, one, 0, &shot), INVALID, "speed");
    FAILS(throng_crowd_stop_one_shot(stage.crowd, one, 7, 0), INVALID, "no slot");
    FAILS(throng_crowd_one_shot(stage.crowd, one, 7, &clip), INVALID, "no slot");
    CHECK(shot_of(&stage) == NULL);
    throng_mask_free(head);
    close_stage(&stage);
}

void test_one_shots(const Person *person) {
    ThrongMask *upper;
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    a_shot_covers_the_pose_until_it_is_done(person, upper);
    a_slow_masked_shot_leaves_the_legs_and_can_be_stopped(person, upper);
    wrong_shots_are_refused(person, upper);
    throng_mask_free(upper);
}
