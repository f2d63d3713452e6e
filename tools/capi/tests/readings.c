// What has been set for a character, or stored in an archive, can be read.

#include "support.h"

// Its program has one of everything that can be read, so each of its handles is 0.
static Stage readable(const Person *person, const ThrongLayer *setting, const ThrongBody *body) {
    ThrongProgramBuilder *builder = gait_program(person);
    const ThrongTwoBoneIk ik = {.size = sizeof ik, .limb = THRONG_LIMB_RIGHT_ARM};
    ThrongMask *upper;
    uint32_t handle;
    OK(throng_program_parameter(builder, "mood", 0.25f, &handle));
    OK(throng_program_bone_weights(builder, (float[]){1, 1, 1}, 3, &handle));
    OK(throng_program_layer(builder, &setting, 1, &handle));
    OK(throng_program_two_bone_ik(builder, &ik, &handle));
    ThrongCrowdBuilder *settings = settings_of(builder, 1);
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    OK(throng_crowd_builder_add_detail(settings, upper));
    OK(throng_crowd_builder_add_body(settings, body));
    throng_mask_free(upper);
    return open_stage(settings);
}

static void a_slot_reads_as_it_was_played(const Person *person, ThrongCrowd *crowd, ThrongCharacter one) {
    const ThrongClip *clip = person->walk;
    float speed, weight;
    bool looping;
    OK(throng_crowd_clip(crowd, one, 0, &clip));
    CHECK(clip == NULL);
    for (int loops = 0; loops < 2; loops++) {
        OK(throng_crowd_play(crowd, one, 0, person->run, loops, 0, 1.5f, 0.75f));
        OK(throng_crowd_is_looping(crowd, one, 0, &looping));
        CHECK(looping == loops);
    }
    OK(throng_crowd_clip(crowd, one, 0, &clip));
    CHECK(throng_clip_is_same(clip, person->run) && !throng_clip_is_same(clip, person->walk));
    CHECK(!throng_clip_is_same(clip, NULL) && throng_clip_is_same(NULL, NULL));
    OK(throng_crowd_speed(crowd, one, 0, &speed));
    OK(throng_crowd_weight(crowd, one, 0, &weight));
    CHECK(speed == 1.5f && weight == 0.75f);
    OK(throng_crowd_play(crowd, one, 0, clip, true, 0, 1, 1));
    FAILS(throng_crowd_clip(crowd, one, 7, &clip), INVALID, "no slot");
    FAILS(throng_crowd_speed(crowd, one, 7, &speed), INVALID, "no slot");
    FAILS(throng_crowd_weight(crowd, one, 0, NULL), INVALID, "null");
    FAILS(throng_crowd_is_looping(crowd, one, 7, &looping), INVALID, "no slot");
}

static void numbers_and_goals_read_as_they_were_set(ThrongCrowd *crowd, ThrongCharacter one) {
    const ThrongGoal goal = {sizeof goal, {1, 2, 3}, 0.5f, {0, 0, -1}, {0, 1, 0, 0}, 0};
    ThrongGoal read = {.size = sizeof read};
    float value, weights[3];
    size_t count;
    OK(throng_crowd_parameter(crowd, one, 0, &value));
    CHECK(value == 0.25f);
    OK(throng_crowd_set_bone_weights(crowd, one, 0, (float[]){0, 0.5f, 1}, 3));
    OK(throng_crowd_bone_weights(crowd, one, 0, weights, 3, &count));
    CHECK(count == 3 && weights[0] == 0 && weights[1] == 0.5f && weights[2] == 1);
    OK(throng_crowd_set_goal(crowd, one, 0, &goal));
    OK(throng_crowd_goal(crowd, one, 0, &read));
    CHECK(!memcmp(&read, &goal, sizeof goal));
    FAILS(throng_crowd_parameter(crowd, one, 7, &value), INVALID, "no parameter");
    FAILS(throng_crowd_bone_weights(crowd, one, 0, weights, 2, &count), WRONG_SIZE, "3 are needed");
    FAILS(throng_crowd_goal(crowd, one, 7, &read), INVALID, "no goal slot");
    read.size = 0;
    FAILS(throng_crowd_goal(crowd, one, 0, &read), INVALID, "THRONG_INIT");
}

static void a_layer_reads_as_it_was_set(const Person *person, ThrongCrowd *crowd, ThrongCharacter one,
                                        const ThrongLayer *setting) {
    const ThrongSliders sliders = {0.125f, 0.25f, 0.5f, 1};
    ThrongSliders read;
    const ThrongClip *clip = person->walk;
    OK(throng_crowd_layer_overlay(crowd, one, 0, &clip));
    CHECK(clip == NULL);
    OK(throng_crowd_set_layer(crowd, one, 0, setting, 0));
    OK(throng_crowd_set_sliders(crowd, one, 0, "arm", &sliders));
    OK(throng_crowd_layer_overlay(crowd, one, 0, &clip));
    OK(throng_crowd_sliders(crowd, one, 0, "arm", &read));
    CHECK(throng_clip_is_same(clip, person->run) && !memcmp(&read, &sliders, sizeof read));
    FAILS(throng_crowd_layer_overlay(crowd, one, 7, &clip), INVALID, "no layer");
    FAILS(throng_crowd_sliders(crowd, one, 0, "leg", &read), UNKNOWN_NAME, "leg");
}

static void a_character_reads_as_it_was_set_until_it_is_removed(ThrongCrowd *crowd, ThrongCharacter one) {
    float size;
    size_t body, level;
    uint8_t interval, advance_interval;
    bool culled;
    OK(throng_crowd_set_size(crowd, one, 1.25f));
    OK(throng_crowd_set_body(crowd, one, 1));
    OK(throng_crowd_detail(crowd, one, &level));
    OK(throng_crowd_is_culled(crowd, one, &culled));
    OK(throng_crowd_size(crowd, one, &size));
    OK(throng_crowd_body(crowd, one, &body));
    CHECK(level == 0 && !culled && size == 1.25f && body == 1);
    OK(throng_crowd_set_detail(crowd, one, 1));
    OK(throng_crowd_set_interval(crowd, one, 6));
    OK(throng_crowd_set_culled(crowd, one, true));
    OK(throng_crowd_detail(crowd, one, &level));
    OK(throng_crowd_interval(crowd, one, &interval));
    OK(throng_crowd_advance_interval(crowd, one, &advance_interval));
    OK(throng_crowd_is_culled(crowd, one, &culled));
    CHECK(level == 1 && interval == 6 && advance_interval == 1 && culled);
    OK(throng_crowd_remove(crowd, one));
    FAILS(throng_crowd_size(crowd, one, &size), STALE_CHARACTER, "removed");
    FAILS(throng_crowd_body(crowd, one, &body), STALE_CHARACTER, "removed");
    FAILS(throng_crowd_detail(crowd, one, &level), STALE_CHARACTER, "removed");
    FAILS(throng_crowd_interval(crowd, one, &interval), STALE_CHARACTER, "removed");
    FAILS(throng_crowd_advance_interval(crowd, one, &interval), STALE_CHARACTER, "removed");
    FAILS(throng_crowd_is_culled(crowd, one, &culled), STALE_CHARACTER, "removed");
}

static void a_skins_palette_is_its_bones_times_its_inverse_binds(const Person *person, const ThrongBody *body) {
    static ThrongMatrix binds[256], of_body[256], bones[256], palette[256];
    ThrongLayout layout = {.size = sizeof layout, .content = THRONG_CONTENT_BONES};
    ThrongPoses *poses;
    size_t joints[256], joint_count, count;
    OK(throng_poses_new(person->archive, 1, &poses));
    OK(throng_poses_sample(poses, person->gaits, &(ThrongClipTime){person->run, 0.1f}, 1));
    OK(throng_poses_write(poses, &layout, &(ThrongBuffer){bones, sizeof bones, 0}));
    layout.content = THRONG_CONTENT_SKIN;
    OK(throng_poses_write(poses, &layout, &(ThrongBuffer){palette, sizeof palette, 0}));
    throng_poses_free(poses);
    OK(throng_archive_skin_joints(person->archive, 0, joints, 256, &joint_count));
    OK(throng_archive_inverse_binds(person->archive, 0, binds, 256, &count));
    CHECK(count == joint_count && count > 15);
    for (size_t joint = 0; joint < count; joint++) {
        for (size_t entry = 0; entry < 12; entry++) {
            const float *row = &bones[joints[joint]].by_rows[entry / 4 * 4];
            const float *column = &binds[joint].by_rows[entry % 4];
            const float turned = row[0] * column[0] + row[1] * column[4] + row[2] * column[8];
            CHECK(fabsf(turned + (entry % 4 == 3 ? row[3] : 0) - palette[joint].by_rows[entry]) < 1e-4f);
        }
    }
    // A stretched body keeps the skeleton's skins.
    OK(throng_body_inverse_binds(body, 0, of_body, 256, &count));
    CHECK(count == joint_count && !memcmp(of_body, binds, sizeof binds));
    FAILS(throng_archive_inverse_binds(person->archive, 1, NULL, 0, &count), INVALID, "no skin");
    FAILS(throng_body_inverse_binds(body, 0, of_body, 1, &count), WRONG_SIZE, "room for 1");
}

void test_readings(const Person *person) {
    ThrongArchiveInfo info = {.size = sizeof info, .facing = 9};
    ThrongLayer *setting;
    ThrongBody *tall;
    float factors[256];
    OK(throng_archive_info(person->archive, &info));
    CHECK(fabsf(info.facing) < 0.01f);
    for (size_t bone = 0; bone < 256; bone++) factors[bone] = 1.1f;
    OK(throng_body_stretched(person->archive, "tall", factors, info.bones, &tall));
    OK(throng_archive_layer(person->archive, "swing", &setting));
    Stage stage = readable(person, setting, tall);
    const ThrongCharacter one = in_row(&stage, 0);
    a_slot_reads_as_it_was_played(person, stage.crowd, one);
    numbers_and_goals_read_as_they_were_set(stage.crowd, one);
    a_layer_reads_as_it_was_set(person, stage.crowd, one, setting);
    a_character_reads_as_it_was_set_until_it_is_removed(stage.crowd, one);
    a_skins_palette_is_its_bones_times_its_inverse_binds(person, tall);
    throng_layer_free(setting);
    throng_body_free(tall);
    close_stage(&stage);
}
