// Poses that are read out of a crowd, and those that the host puts in.

#include "support.h"

static void ground_at(void *height, ThrongGroundPoint *points, size_t count) {
    for (size_t index = 0; index < count; index++) points[index].position[1] = *(const float *)height;
}

static void a_pose_is_read_as_a_frame_writes_it_on_any_ground(const Person *person, size_t count) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongTransform level[256], lowered[256];
    float height = -0.1f;
    size_t foot;
    OK(throng_archive_find_bone(person->archive, "leftFoot", &foot));
    OK(throng_program_plant_feet(builder, throng_weight_constant(1), false));
    Stage stage = open_stage(settings_of(builder, 1));
    const ThrongCharacter one = in_row(&stage, 0);
    play(&stage, 0, person->walk, 0.2f);
    OK(throng_crowd_local_pose(stage.crowd, one, NULL, NULL, level, count));
    OK(throng_crowd_local_pose(stage.crowd, one, ground_at, &height, lowered, count));
    CHECK(memcmp(level, lowered, count * sizeof level[0]));
    OK(throng_crowd_model_pose(stage.crowd, one, NULL, NULL, level, count));
    OK(throng_crowd_model_pose(stage.crowd, one, ground_at, &height, lowered, count));
    CHECK(fabsf(lowered[foot].translation[1] - level[foot].translation[1] - height) < 0.01f);
    step(&stage, 0);
    for (size_t bone = 0; bone < count; bone++) {
        CHECK(distance(level[bone].translation, (const float *)stage.out.memory + 8 * bone) < 1e-4f);
    }
    FAILS(throng_crowd_local_pose(stage.crowd, one, NULL, NULL, level, count - 1), WRONG_SIZE, "transforms");
    FAILS(throng_crowd_model_pose(stage.crowd, one, NULL, NULL, NULL, count), INVALID, "null");
    FAILS(throng_crowd_model_pose(stage.crowd, 0, NULL, NULL, level, count), STALE_CHARACTER, "removed");
    close_stage(&stage);
}

static float weight_of(const Stage *stage, size_t row) {
    float weight;
    OK(throng_crowd_host_pose_weight(stage->crowd, in_row(stage, row), 0, &weight));
    return weight;
}

// Rows 0 and 1 walk, and row 1 is given the pose of row 2, which runs.
static void one_character_takes_anothers_local_pose(const Person *person, size_t count) {
    ThrongProgramBuilder *builder = gait_program(person);
    ThrongTransform bones[256];
    ThrongHostPose pose = {.size = sizeof pose, .bones = bones, .bone_count = count, .weight = 1};
    ThrongHostPoseSlot slot;
    ThrongMask *upper;
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    FAILS(throng_program_host_pose(builder, (const ThrongMask *[]){NULL}, 1, &slot), INVALID, "null");
    OK(throng_program_host_pose(builder, (const ThrongMask *[]){upper}, 1, &slot));
    ThrongCrowdBuilder *settings = settings_of(builder, 3);
    FAILS(throng_crowd_builder_set_host_poses(NULL, 1), INVALID, "null");
    OK(throng_crowd_builder_set_host_poses(settings, 1));
    Stage stage = open_stage(settings);
    ThrongCrowd *crowd = stage.crowd;
    const ThrongCharacter one = in_row(&stage, 1);
    for (size_t row = 0; row < 3; row++) play(&stage, row, row == 2 ? person->run : person->walk, 0.3f);
    OK(throng_crowd_local_pose(crowd, in_row(&stage, 2), NULL, NULL, bones, count));
    OK(throng_crowd_set_host_pose(crowd, one, slot, &pose));
    step(&stage, 0);
    CHECK(apart(&stage, person, 1, 2, "leftFoot") < 1e-4f && apart(&stage, person, 1, 0, "leftFoot") > 0.05f);
    pose.mask = upper;
    pose.weight = 0.75f;
    OK(throng_crowd_set_host_pose(crowd, one, slot, &pose));
    step(&stage, 0);
    CHECK(apart(&stage, person, 1, 0, "leftFoot") < 1e-4f && apart(&stage, person, 1, 0, "leftHand") > 0.05f);
    CHECK(weight_of(&stage, 0) == -1 && weight_of(&stage, 1) == 0.75f);

    FAILS(throng_crowd_set_host_pose(crowd, in_row(&stage, 0), slot, &pose), FULL, "room for 1");
    FAILS(throng_crowd_set_host_pose(crowd, one, 7, &pose), INVALID, "no slot");
    FAILS(throng_crowd_host_pose_weight(crowd, one, 7, &pose.weight), INVALID, "no slot");
    bones[3].translation[0] = NAN;
    FAILS(throng_crowd_set_host_pose(crowd, one, slot, &pose), INVALID, "bone 3");
    pose.bone_count--;
    FAILS(throng_crowd_set_host_pose(crowd, one, slot, &pose), WRONG_SIZE, "transforms");

    size_t hips;
    OK(throng_archive_find_bone(person->archive, "hips", &hips));
    const ThrongPlacement away = {.position = {5, 0, 0}, .rotation = {0, 1, 0, 0}};
    OK(throng_crowd_teleport(crowd, one, away));
    OK(throng_crowd_world_pose(crowd, one, NULL, NULL, bones, count));
    CHECK(fabsf(bones[hips].translation[0] - 5) < 0.2f);
    ThrongTransform thrown = bones[hips];
    thrown.translation[0] += 2;
    pose = (ThrongHostPose){.size = sizeof pose, .bones = &thrown, .bone_count = 1, .world_bones = &hips, .weight = 1};
    OK(throng_crowd_set_host_pose(crowd, one, slot, &pose));
    OK(throng_crowd_world_pose(crowd, one, NULL, NULL, bones, count));
    CHECK(distance(bones[hips].translation, thrown.translation) < 1e-4f);
    OK(throng_crowd_set_host_pose(crowd, one, slot, NULL));
    OK(throng_crowd_teleport(crowd, one, (ThrongPlacement){.rotation = {0, 0, 0, 1}}));
    step(&stage, 0);
    CHECK(weight_of(&stage, 1) == -1 && apart(&stage, person, 1, 0, "leftHand") < 1e-4f);
    throng_mask_free(upper);
    close_stage(&stage);
}

void test_host_poses(const Person *person) {
    ThrongArchiveInfo info = {.size = sizeof info};
    OK(throng_archive_info(person->archive, &info));
    a_pose_is_read_as_a_frame_writes_it_on_any_ground(person, info.bones);
    one_character_takes_anothers_local_pose(person, info.bones);
}
