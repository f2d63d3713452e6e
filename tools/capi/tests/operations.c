// Each kind of operation does to a pose what its name says.

#include "support.h"

static void a_masked_overlay_moves_the_arms_and_not_the_legs(const Person *person) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongMask *upper;
    ThrongParameter share;
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    OK(throng_program_parameter(builder, "share", 0, &share));
    OK(throng_program_rest(builder));
    OK(throng_program_overlay(builder, throng_weight_parameter(share), upper));
    throng_mask_free(upper);
    Stage stage = open_stage(settings_of(builder, 2));
    for (size_t row = 0; row < 2; row++) play(&stage, row, person->run, 0);
    OK(throng_crowd_set_parameter(stage.crowd, in_row(&stage, 1), share, 1));
    step(&stage, 0.1f);
    CHECK(distance(at(&stage, person, 0, "leftHand"), at(&stage, person, 1, "leftHand")) > 0.1f);
    CHECK(distance(at(&stage, person, 0, "leftFoot"), at(&stage, person, 1, "leftFoot")) < 1e-4f);
    close_stage(&stage);
}

static void a_layer_moves_its_chain_and_a_mirror_swaps_sides(const Person *person) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongMask *arm;
    ThrongLayer *setting, *stored;
    ThrongLayerSlot layer;
    ThrongParameter mirrored;
    OK(throng_mask_subtree(person->archive, "leftUpperArm", 0, &arm));
    OK(throng_layer_new(person->run, NULL, &setting));
    OK(throng_layer_add_chain(setting, "arm", arm, &(ThrongSliders){.base = 1, .global = 1}));
    FAILS(throng_archive_layer_at(person->archive, 1, &stored), INVALID, "there are 1");
    OK(throng_archive_layer_at(person->archive, 0, &stored));
    OK(throng_program_layer(builder, (const ThrongLayer *[]){setting, stored}, 2, &layer));
    OK(throng_program_parameter(builder, "mirrored", 0, &mirrored));
    OK(throng_program_mirror(builder, person->archive, NULL, throng_weight_parameter(mirrored)));
    Stage stage = open_stage(settings_of(builder, 3));
    for (size_t row = 0; row < 3; row++) play(&stage, row, person->walk, 0);
    OK(throng_crowd_set_layer(stage.crowd, in_row(&stage, 1), layer, setting, 0));
    OK(throng_crowd_set_parameter(stage.crowd, in_row(&stage, 2), mirrored, 1));
    step(&stage, 0.1f);
    const float *left = at(&stage, person, 0, "leftHand");
    CHECK(distance(left, at(&stage, person, 1, "leftHand")) > 0.05f);
    CHECK(distance(at(&stage, person, 0, "rightHand"), at(&stage, person, 1, "rightHand")) < 1e-4f);
    CHECK(distance((float[]){-left[0], left[1], left[2]}, at(&stage, person, 2, "rightHand")) < 0.02f);
    OK(throng_crowd_set_layer(stage.crowd, in_row(&stage, 1), layer, stored, 0));
    step(&stage, 0.1f);
    CHECK(distance(at(&stage, person, 0, "rightHand"), at(&stage, person, 1, "rightHand")) > 0.05f);
    OK(throng_crowd_set_sliders(stage.crowd, in_row(&stage, 1), layer, "arm", &(ThrongSliders){.global = 0}));
    step(&stage, 0.1f);
    CHECK(distance(at(&stage, person, 0, "rightHand"), at(&stage, person, 1, "rightHand")) < 1e-4f);
    throng_mask_free(arm);
    throng_layer_free(setting);
    throng_layer_free(stored);
    close_stage(&stage);
}

static void a_hand_reaches_its_goal(const Person *person) {
    ThrongProgramBuilder *builder = gait_program(person);
    const ThrongTwoBoneIk ik = {.size = sizeof ik, .limb = THRONG_LIMB_RIGHT_ARM};
    ThrongGoalSlot target;
    OK(throng_program_two_bone_ik(builder, &ik, &target));
    Stage stage = open_stage(settings_of(builder, 1));
    step(&stage, 0);
    const float *shoulder = at(&stage, person, 0, "rightUpperArm");
    const ThrongGoal goal = {.size = sizeof goal,
                             .position = {shoulder[0], shoulder[1] - 0.2f, shoulder[2] + 0.2f},
                             .weight = 1};
    OK(throng_crowd_set_goal(stage.crowd, in_row(&stage, 0), target, &goal));
    step(&stage, 0);
    CHECK(distance(goal.position, at(&stage, person, 0, "rightHand")) < 1e-3f);
    close_stage(&stage);
}

static void level_ground(void *height, ThrongGroundPoint *points, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (points[index].row == 1) points[index].position[1] = *(const float *)height;
    }
}

static void walkers_turn_to_their_way_and_stand_on_the_hosts_ground(const Person *person) {
    ThrongProgramBuilder *builder;
    ThrongLocomotion *gaits;
    ThrongCourse course;
    float height = -0.1f;
    OK(throng_locomotion_new((const ThrongClip *[]){person->walk, person->run}, 2, &gaits));
    OK(throng_program_builder_new(person->archive, &builder));
    OK(throng_program_locomotion(builder, gaits));
    OK(throng_program_plant_feet(builder, throng_weight_constant(1), true));
    throng_locomotion_free(gaits);
    Stage stage = open_stage(settings_of(builder, 2));
    ThrongFrame frame = frame_of(&stage, 0.02f);
    frame.ground = level_ground;
    frame.ground_context = &height;
    for (int number = 0; number < 50; number++) {
        const ThrongWaypoint point = {.position = {0.02f * (float)number}};
        if (number >= 25) OK(throng_crowd_walk_all(stage.crowd, (ThrongWaypoint[]){point, point}, 2));
        for (size_t row = 0; row < 2 && number < 25; row++) {
            const ThrongCharacter walker = in_row(&stage, row);
            OK(number == 0 ? throng_crowd_start_walking(stage.crowd, walker, point, (float[]){1, 0, 0}, 7)
                           : throng_crowd_walk_to(stage.crowd, walker, point));
        }
        OK(throng_crowd_update(stage.crowd, &frame));
    }
    OK(throng_crowd_course(stage.crowd, in_row(&stage, 0), &course));
    CHECK(fabsf(course.heading - acosf(0)) < 0.01f && fabsf(course.velocity[0] - 1) < 0.05f);
    const float drop = at(&stage, person, 1, "leftFoot")[1] - at(&stage, person, 0, "leftFoot")[1];
    CHECK(fabsf(drop - height) < 0.01f);
    close_stage(&stage);
}

// As authored, the two stand at one place with their left hands together. On a body with longer
// bones that takes a contact.
static void a_contact_keeps_a_hand_on_its_partners(const Person *person) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongArchiveInfo info = {.size = sizeof info};
    ThrongMatching *matching;
    ThrongBody *tall;
    ThrongPartner *partner;
    float factors[256];
    OK(throng_archive_info(person->archive, &info));
    for (size_t bone = 0; bone < 256; bone++) factors[bone] = 1.1f;
    OK(throng_body_stretched(person->archive, "tall", factors, info.bones, &tall));
    OK(throng_matching_new(&matching));
    OK(throng_matching_add_limb(matching, THRONG_LIMB_LEFT_ARM, NULL));
    OK(throng_matching_add_master(matching, "leftHand"));
    OK(throng_program_match_contacts(builder, matching));
    ThrongCrowdBuilder *settings = settings_of(builder, 2);
    OK(throng_crowd_builder_add_body(settings, tall));
    Stage stage = open_stage(settings);
    const float *hands[] = {at(&stage, person, 0, "leftHand"), at(&stage, person, 1, "leftHand")};
    for (size_t row = 0; row < 2; row++) play(&stage, row, person->run, 0);
    OK(throng_crowd_set_body(stage.crowd, in_row(&stage, 1), 1));
    step(&stage, 0.1f);
    CHECK(distance(hands[0], hands[1]) > 0.05f);

    OK(throng_crowd_partner(stage.crowd, in_row(&stage, 0), &partner));
    ThrongContact contact = {.size = sizeof contact, .partner = partner, .master = "leftHand"};
    OK(throng_crowd_set_contact(stage.crowd, in_row(&stage, 1), THRONG_LIMB_LEFT_ARM, &contact));
    step(&stage, 0.01f);
    CHECK(distance(hands[0], hands[1]) < 0.005f);
    float weight = 0;
    OK(throng_crowd_contact_weight(stage.crowd, in_row(&stage, 1), THRONG_LIMB_LEFT_ARM, &weight));
    CHECK(weight == 1);

    // Out of step the clips have the hands apart, and only touching brings them together.
    OK(throng_crowd_seek(stage.crowd, in_row(&stage, 1), 0, 0.2f));
    memset(contact.reserved, 0xff, sizeof contact.reserved);
    OK(throng_crowd_set_contact(stage.crowd, in_row(&stage, 1), THRONG_LIMB_LEFT_ARM, &contact));
    step(&stage, 0);
    CHECK(distance(hands[0], hands[1]) > 0.05f);
    contact.touching = true;
    OK(throng_crowd_set_contact(stage.crowd, in_row(&stage, 1), THRONG_LIMB_LEFT_ARM, &contact));
    throng_partner_free(partner);
    step(&stage, 0);
    CHECK(distance(hands[0], hands[1]) < 0.005f);
    throng_matching_free(matching);
    throng_body_free(tall);
    close_stage(&stage);
}

void test_operations(const Person *person) {
    a_masked_overlay_moves_the_arms_and_not_the_legs(person);
    a_layer_moves_its_chain_and_a_mirror_swaps_sides(person);
    a_hand_reaches_its_goal(person);
    walkers_turn_to_their_way_and_stand_on_the_hosts_ground(person);
    a_contact_keeps_a_hand_on_its_partners(person);
}
