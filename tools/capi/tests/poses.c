// Direct calls on batches give what crowds and geometry say, and refuse wrong arguments.

#include "support.h"

// More poses than the widest vector has lanes, so that the last block is partly filled.
enum { COUNT = 19, MOST_BONES = 256 };

static const ThrongLayout BONES = {.size = sizeof(ThrongLayout),
                                   .content = THRONG_CONTENT_BONES,
                                   .format = THRONG_FORMAT_POSITION_ROTATION};

static float time_of(size_t row) {
    return 0.02f * (float)row;
}

// A number for each pose.
typedef struct {
    float of[COUNT];
} Numbers;

static Numbers ramp(float first, float last) {
    Numbers numbers;
    for (size_t row = 0; row < COUNT; row++) {
        numbers.of[row] = first + (last - first) * (float)row / (COUNT - 1);
    }
    return numbers;
}

static ThrongPoses *resting(const Person *person) {
    ThrongPoses *poses;
    OK(throng_poses_new(person->archive, COUNT, &poses));
    return poses;
}

static void sample(ThrongPoses *poses, const ThrongClipSet *set, const ThrongClip *clip) {
    ThrongClipTime playing[COUNT];
    for (size_t row = 0; row < COUNT; row++) playing[row] = (ThrongClipTime){clip, time_of(row)};
    OK(throng_poses_sample(poses, set, playing, COUNT));
}

static ThrongPoses *sampled(const Person *person, const ThrongClip *clip) {
    ThrongPoses *poses = resting(person);
    sample(poses, person->gaits, clip);
    return poses;
}

static size_t bone_count(const ThrongPoses *poses) {
    ThrongPosesInfo info = {.size = sizeof info};
    OK(throng_poses_info(poses, &info));
    CHECK(info.bones <= MOST_BONES);
    return info.bones;
}

// A bone's position, a 1, and its rotation.
typedef struct {
    float at[8];
} Bone;

static Bone bone_of(ThrongPoses *poses, const Person *person, size_t row, const char *name) {
    Bone rows[COUNT];
    size_t bone;
    ThrongLayout layout = BONES;
    OK(throng_archive_find_bone(person->archive, name, &bone));
    layout.only = &bone;
    layout.only_count = 1;
    OK(throng_poses_write(poses, &layout, &(ThrongBuffer){rows, sizeof rows, 0}));
    return rows[row];
}

// The furthest that any bone of the batch is from its place in `expected`, in metres.
static float error_against(ThrongPoses *poses, const ThrongBuffer *expected) {
    ThrongBuffer out;
    ThrongAlignedBuffer *owner;
    float worst = 0;
    OK(throng_poses_new_buffer(poses, &BONES, &out, &owner));
    CHECK((uintptr_t)out.memory % 64 == 0);
    CHECK(out.bytes == expected->bytes && out.stride == expected->stride);
    OK(throng_poses_write(poses, &BONES, &out));
    for (size_t first = 0; first < out.bytes / sizeof(float); first += 8) {
        const float error = distance((float *)out.memory + first, (float *)expected->memory + first);
        CHECK(isfinite(error));
        worst = fmaxf(worst, error);
    }
    throng_aligned_buffer_free(owner);
    return worst;
}

static float error_between(ThrongPoses *poses, ThrongPoses *other) {
    ThrongBuffer expected;
    ThrongAlignedBuffer *owner;
    OK(throng_poses_new_buffer(other, &BONES, &expected, &owner));
    OK(throng_poses_write(other, &BONES, &expected));
    const float error = error_against(poses, &expected);
    throng_aligned_buffer_free(owner);
    return error;
}

// A program that has pushed slot 0, with slot 1 for a second clip and a parameter for a weight.
typedef struct {
    ThrongProgramBuilder *builder;
    ThrongSlot second;
    ThrongParameter share;
    ThrongWeight weight;
} Twin;

static Twin start_twin(const Person *person, const ThrongClipSet *second) {
    Twin twin = {.builder = gait_program(person)};
    OK(throng_program_slot(twin.builder, second, &twin.second));
    OK(throng_program_parameter(twin.builder, "share", 0, &twin.share));
    twin.weight = throng_weight_parameter(twin.share);
    return twin;
}

// Checks a batch against a crowd that runs the twin on the walk, a second clip, and shares from 0
// to 1.
static void check_twin(Twin twin, const Person *person, const ThrongClip *second, ThrongPoses *poses) {
    Stage stage = open_stage(settings_of(twin.builder, COUNT));
    for (size_t row = 0; row < COUNT; row++) {
        const ThrongCharacter character = in_row(&stage, row);
        play(&stage, row, person->walk, time_of(row));
        OK(throng_crowd_play(stage.crowd, character, twin.second, second, true, time_of(row), 1, 1));
        OK(throng_crowd_set_parameter(stage.crowd, character, twin.share, ramp(0, 1).of[row]));
    }
    step(&stage, 0);
    CHECK(error_against(poses, &stage.out) < 1e-4f);
    close_stage(&stage);
}

static void sampling_gives_a_crowds_poses(const Person *person) {
    ThrongPoses *poses = sampled(person, person->walk), *rest = resting(person);
    ThrongPosesInfo info = {.size = sizeof info};
    ThrongArchiveInfo archive = {.size = sizeof archive};
    size_t row_bytes;
    OK(throng_poses_info(poses, &info));
    OK(throng_archive_info(person->archive, &archive));
    CHECK(info.poses == COUNT && info.bones == archive.bones && info.fingerprint == archive.fingerprint);
    OK(throng_poses_row_bytes(poses, &BONES, &row_bytes));
    CHECK(row_bytes == archive.bones * sizeof(Bone));
    CHECK(error_between(poses, rest) > 0.1f);
    check_twin(start_twin(person, person->gaits), person, person->run, poses);

    // Instructions that the CPU lacks are refused, and the batch survives that.
    for (uint32_t simd = THRONG_SIMD_BEST; simd <= THRONG_SIMD_AVX512; simd++) {
        CHECK(throng_poses_set_simd(rest, simd) == THRONG_STATUS_OK || strstr(throng_last_error(), "lacks"));
        sample(rest, person->gaits, person->walk);
        CHECK(error_between(rest, poses) < 1e-4f);
    }
    throng_poses_free(poses);
    throng_poses_free(rest);
}

static void local_transforms_carry_a_pose_to_another_batch(const Person *person) {
    ThrongPoses *from = sampled(person, person->run), *to = resting(person);
    ThrongTransform bones[MOST_BONES];
    for (size_t row = 0; row < COUNT; row++) {
        OK(throng_poses_local(from, row, bones, bone_count(from)));
        OK(throng_poses_set_local(to, row, bones, bone_count(to)));
    }
    CHECK(error_between(to, from) < 1e-6f);
    // Raising the root of the last pose raises its head as far.
    bones[0].translation[1] += 1;
    OK(throng_poses_set_local(to, COUNT - 1, bones, bone_count(to)));
    const Bone low = bone_of(from, person, COUNT - 1, "head"), high = bone_of(to, person, COUNT - 1, "head");
    CHECK(fabsf(high.at[1] - low.at[1] - 1) < 1e-4f);
    throng_poses_free(from);
    throng_poses_free(to);
}

static void blends_fades_and_overlays_give_a_crowds_poses(const Person *person) {
    ThrongPoses *poses = resting(person);
    ThrongPoses *walking = sampled(person, person->walk), *running = sampled(person, person->run);
    const Numbers shares = ramp(0, 1), halves = ramp(0.5f, 0.5f);
    ThrongMask *upper;
    ThrongProfile *profile;
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    OK(throng_profile_new(person->archive, THRONG_PROFILE_BY_TIME, &profile));
    OK(throng_profile_add(profile, upper, 0.5f));

    Twin twin = start_twin(person, person->gaits);
    const ThrongBlendInput inputs[] = {{throng_weight_constant(0.5f), NULL}, {twin.weight, upper}};
    const ThrongBlendBatch batches[] = {{walking, halves.of, NULL}, {running, shares.of, upper}};
    OK(throng_program_sample(twin.builder, twin.second));
    OK(throng_program_blend(twin.builder, inputs, 2));
    OK(throng_poses_blend(poses, batches, 2, COUNT));
    check_twin(twin, person, person->run, poses);

    twin = start_twin(person, person->gaits);
    OK(throng_program_sample(twin.builder, twin.second));
    OK(throng_program_transition(twin.builder, twin.weight, profile));
    sample(poses, person->gaits, person->walk);
    OK(throng_poses_transition(poses, running, shares.of, COUNT, profile));
    check_twin(twin, person, person->run, poses);

    twin = start_twin(person, person->gaits);
    OK(throng_program_sample(twin.builder, twin.second));
    OK(throng_program_overlay(twin.builder, twin.weight, upper));
    OK(throng_poses_overlay(walking, running, shares.of, COUNT, upper));
    check_twin(twin, person, person->run, walking);

    throng_mask_free(upper);
    throng_profile_free(profile);
    throng_poses_free(poses);
    throng_poses_free(walking);
    throng_poses_free(running);
}

static void an_accumulation_gives_a_fade(const Person *person) {
    ThrongPoses *faded = sampled(person, person->walk), *running = sampled(person, person->run);
    const Numbers rising = ramp(0, 1), falling = ramp(1, 0), zeros = ramp(0, 0);
    const size_t weight_count = COUNT * bone_count(faded);
    float *weights = malloc(weight_count * sizeof(float));
    for (size_t index = 0; index < weight_count; index++) weights[index] = rising.of[index / bone_count(faded)];
    OK(throng_poses_transition(faded, running, rising.of, COUNT, NULL));
    for (int per_bone = 0; per_bone < 2; per_bone++) {
        ThrongPoses *sum = sampled(person, person->walk);
        OK(throng_poses_overwrite(sum, falling.of, COUNT));
        OK(per_bone ? throng_poses_add_per_bone(sum, running, zeros.of, COUNT, weights, weight_count)
                    : throng_poses_add(sum, running, rising.of, COUNT));
        OK(throng_poses_normalize(sum));
        CHECK(error_between(sum, faded) < 1e-4f);
        throng_poses_free(sum);
    }
    free(weights);
    throng_poses_free(faded);
    throng_poses_free(running);
}

static void additive_clips_and_maps_give_a_crowds_poses(const Person *person) {
    ThrongPoses *poses = sampled(person, person->walk), *other = resting(person);
    const Numbers shares = ramp(0, 1);
    ThrongClip *lean;
    ThrongClipSet *leans;
    OK(throng_archive_clip(person->archive, "lean", &lean));
    OK(throng_clip_set_new((const ThrongClip *[]){lean}, 1, &leans));
    Twin twin = start_twin(person, leans);
    OK(throng_program_sample(twin.builder, twin.second));
    OK(throng_program_additive(twin.builder, twin.weight, NULL));
    sample(other, leans, lean);
    OK(throng_poses_additive(poses, other, shares.of, COUNT, NULL));
    check_twin(twin, person, lean, poses);

    bool switches[COUNT];
    for (size_t row = 0; row < COUNT; row++) switches[row] = shares.of[row] > 0.5f;
    twin = start_twin(person, person->gaits);
    OK(throng_program_mirror(twin.builder, person->archive, NULL, twin.weight));
    sample(poses, person->gaits, person->walk);
    OK(throng_poses_mirror(poses, person->archive, "sides", switches, COUNT));
    check_twin(twin, person, person->run, poses);

    twin = start_twin(person, person->gaits);
    OK(throng_program_retarget(twin.builder, person->archive, NULL));
    sample(other, person->gaits, person->walk);
    OK(throng_poses_retarget(poses, other, person->archive, "itself"));
    check_twin(twin, person, person->run, poses);

    throng_clip_free(lean);
    throng_clip_set_free(leans);
    throng_poses_free(poses);
    throng_poses_free(other);
}

static float moved(ThrongPoses *poses, ThrongPoses *from, const Person *person, size_t row, const char *bone) {
    const Bone now = bone_of(poses, person, row, bone), before = bone_of(from, person, row, bone);
    return distance(now.at, before.at);
}

static void a_layer_follows_its_sliders_and_a_changed_mask(const Person *person) {
    ThrongPoses *poses = sampled(person, person->walk), *rest = resting(person);
    ThrongPoses *walking = sampled(person, person->walk), *running = sampled(person, person->run);
    const ThrongSliders sliders[COUNT] = {[5] = {.base = 1, .global = 1}};
    ThrongMask *arms;
    OK(throng_mask_subtree(person->archive, "leftUpperArm", 0, &arms));
    const ThrongMask *chains[] = {arms};
    OK(throng_poses_layer(poses, rest, running, chains, 1, sliders, COUNT));
    CHECK(moved(poses, walking, person, 5, "leftHand") > 0.05f);
    CHECK(moved(poses, walking, person, 5, "rightHand") < 1e-4f);
    CHECK(moved(poses, walking, person, 4, "leftHand") < 1e-4f);
    OK(throng_mask_add(arms, "rightUpperArm", 0));
    OK(throng_poses_layer(poses, rest, running, chains, 1, sliders, COUNT));
    CHECK(moved(poses, walking, person, 5, "rightHand") > 0.05f);
    throng_mask_free(arms);
    throng_poses_free(poses);
    throng_poses_free(rest);
    throng_poses_free(walking);
    throng_poses_free(running);
}

static void each_hand_reaches_its_own_goal(const Person *person) {
    ThrongPoses *poses = sampled(person, person->walk);
    const char *shoulders[] = {"leftUpperArm", "rightUpperArm"}, *hands[] = {"leftHand", "rightHand"};
    // These are the goals of a host that was built for a later release, so they are further apart.
    struct {
        ThrongGoal known;
        size_t later;
    } goals[COUNT];
    float left[COUNT];
    memset(goals, 0, sizeof goals);
    for (uint32_t arm = THRONG_LIMB_LEFT_ARM; arm <= THRONG_LIMB_RIGHT_ARM; arm++) {
        const ThrongTwoBoneIk ik = {.size = sizeof ik, .limb = arm};
        for (size_t row = 0; row < COUNT; row++) {
            const Bone from = bone_of(poses, person, row, shoulders[arm]);
            // The first goal is out of reach.
            const float ahead = row == 0 ? 2 : 0.15f + 0.005f * (float)row;
            goals[row].known = (ThrongGoal){
                .size = sizeof goals[0], .position = {from.at[0], from.at[1] - 0.2f, from.at[2] + ahead}, .weight = 1};
        }
        OK(throng_poses_two_bone_ik(poses, &ik, &goals[0].known, COUNT, left));
        for (size_t row = 0; row < COUNT; row++) {
            const Bone hand = bone_of(poses, person, row, hands[arm]);
            CHECK(fabsf(distance(hand.at, goals[row].known.position) - left[row]) < 1e-3f);
            CHECK(row == 0 ? left[row] > 1 : left[row] < 1e-3f);
        }
    }
    throng_poses_free(poses);
}

static void aiming_gives_a_crowds_poses_when_a_name_is_rewritten(const Person *person) {
    ThrongPoses *poses = resting(person);
    const ThrongGoal goal = {.size = sizeof goal, .position = {2, 1, 1}, .weight = 1};
    ThrongGoal goals[COUNT];
    char name[8];
    const ThrongAimLink chain[] = {{name, 0.5f}, {"head", 1}};
    const ThrongAim aim = {.size = sizeof aim, .chain = chain, .link_count = 2};
    for (size_t row = 0; row < COUNT; row++) goals[row] = goal;
    for (int turn = 0; turn < 2; turn++) {
        ThrongProgramBuilder *builder = gait_program(person);
        ThrongGoalSlot slot;
        strcpy(name, turn ? "neck" : "spine");
        OK(throng_program_aim(builder, chain, 2, NULL, &slot));
        Stage stage = open_stage(settings_of(builder, COUNT));
        for (size_t row = 0; row < COUNT; row++) {
            play(&stage, row, person->walk, time_of(row));
            OK(throng_crowd_set_goal(stage.crowd, in_row(&stage, row), slot, &goal));
        }
        step(&stage, 0);
        sample(poses, person->gaits, person->walk);
        CHECK(error_against(poses, &stage.out) > 0.01f);
        OK(throng_poses_aim(poses, &aim, goals, COUNT));
        CHECK(error_against(poses, &stage.out) < 1e-4f);
        close_stage(&stage);
    }
    throng_poses_free(poses);
}

// There are more sockets than a batch keeps layouts, and each may get the address of the last.
static void each_new_socket_is_written(const Person *person) {
    ThrongPoses *poses = resting(person);
    const Bone head = bone_of(poses, person, 0, "head");
    float step_length = 0;
    for (int index = 1; index <= 70; index++) {
        const ThrongTransform offset = {{0.01f * (float)index, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        ThrongSocket *socket;
        Bone rows[COUNT];
        OK(throng_socket_new(person->archive, "hat", "head", &offset, &socket));
        const ThrongLayout layout = {.size = sizeof layout,
                                     .content = THRONG_CONTENT_SOCKETS,
                                     .format = THRONG_FORMAT_POSITION_ROTATION,
                                     .sockets = (const ThrongSocket *[]){socket},
                                     .socket_count = 1};
        OK(throng_poses_write(poses, &layout, &(ThrongBuffer){rows, sizeof rows, 0}));
        if (index == 1) step_length = distance(rows[0].at, head.at);
        CHECK(step_length > 0 && fabsf(distance(rows[0].at, head.at) / step_length - (float)index) < 0.1f);
        throng_socket_free(socket);
    }
    throng_poses_free(poses);
}

static void wrong_calls_are_refused_and_change_nothing(const Person *person) {
    ThrongPoses *poses = sampled(person, person->walk), *other = sampled(person, person->walk), *empty;
    const Numbers numbers = ramp(1, 1);
    const float *ones = numbers.of;
    const ThrongTwoBoneIk ik = {.size = sizeof ik};
    const ThrongSliders sliders[COUNT] = {{.global = 1}};
    const ThrongClipTime no_clips[COUNT] = {{person->run, 0}};
    const bool switches[COUNT] = {true};
    const size_t bones = bone_count(poses);
    ThrongGoal goals[COUNT];
    ThrongTransform local[MOST_BONES];
    ThrongBuffer out;
    ThrongAlignedBuffer *owner;
    ThrongMask *upper;
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    const ThrongMask *chains[] = {upper};
    for (size_t row = 0; row < COUNT; row++) goals[row] = (ThrongGoal){.size = sizeof goals[0], .weight = 1};

    const char *both = "both the target and an input";
    const ThrongBlendBatch batches[] = {{other, ones, NULL}, {poses, ones, NULL}};
    FAILS(throng_poses_blend(poses, batches, 2, COUNT), INVALID, both);
    FAILS(throng_poses_overlay(poses, poses, ones, COUNT, upper), INVALID, both);
    FAILS(throng_poses_transition(poses, poses, ones, COUNT, NULL), INVALID, both);
    FAILS(throng_poses_add(poses, poses, ones, COUNT), INVALID, both);
    FAILS(throng_poses_add_per_bone(poses, poses, ones, COUNT, ones, COUNT), INVALID, both);
    FAILS(throng_poses_additive(poses, poses, ones, COUNT, NULL), INVALID, both);
    FAILS(throng_poses_layer(poses, poses, other, chains, 1, sliders, COUNT), INVALID, both);
    FAILS(throng_poses_layer(poses, other, poses, chains, 1, sliders, COUNT), INVALID, both);
    FAILS(throng_poses_retarget(poses, poses, person->archive, NULL), INVALID, both);

    FAILS(throng_poses_new(NULL, 1, &empty), INVALID, "Archive is null");
    FAILS(throng_poses_normalize(NULL), INVALID, "Poses is null");
    FAILS(throng_poses_add(NULL, other, ones, COUNT), INVALID, "Poses is null");
    FAILS(throng_poses_add(poses, NULL, ones, COUNT), INVALID, "Poses is null");
    FAILS(throng_poses_add(poses, other, NULL, COUNT), INVALID, "null");
    FAILS(throng_poses_blend(poses, &(ThrongBlendBatch){other, NULL, NULL}, 1, COUNT), INVALID, "null");
    FAILS(throng_poses_sample(poses, person->gaits, no_clips, COUNT), INVALID, "Clip is null");
    FAILS(throng_poses_overlay(poses, other, ones, COUNT, NULL), INVALID, "Mask is null");
    FAILS(throng_poses_layer(poses, other, other, (const ThrongMask *[]){NULL}, 1, sliders, COUNT), INVALID, "Mask is null");
    FAILS(throng_poses_two_bone_ik(poses, &ik, NULL, COUNT, NULL), INVALID, "Goal is null");
    FAILS(throng_poses_local(poses, 0, NULL, bones), INVALID, "Transform is null");
    FAILS(throng_poses_write(poses, &BONES, NULL), INVALID, "Buffer is null");
    FAILS(throng_poses_new_buffer(poses, NULL, &out, &owner), INVALID, "Layout is null");
    CHECK(owner == NULL);
    throng_poses_free(NULL);

    FAILS(throng_poses_new(person->archive, SIZE_MAX, &empty), INVALID, "at most");
    OK(throng_poses_new(person->archive, 0, &empty));
    OK(throng_poses_sample(empty, person->gaits, NULL, 0));
    OK(throng_poses_two_bone_ik(empty, &ik, NULL, 0, NULL));
    OK(throng_poses_write(empty, &BONES, &(ThrongBuffer){NULL, 0, 0}));
    FAILS(throng_poses_add(poses, empty, ones, COUNT), WRONG_SIZE, "poses");
    FAILS(throng_poses_sample(poses, person->gaits, no_clips, 1), WRONG_SIZE, "clips");
    FAILS(throng_poses_overwrite(poses, ones, COUNT - 1), WRONG_SIZE, "weights");
    FAILS(throng_poses_blend(poses, batches, 1, COUNT - 1), WRONG_SIZE, "weights");
    FAILS(throng_poses_blend(poses, NULL, 0, COUNT), INVALID, "1 to 15");
    FAILS(throng_poses_add_per_bone(poses, other, ones, COUNT, ones, COUNT), WRONG_SIZE, "bone weights");
    FAILS(throng_poses_layer(poses, other, other, chains, 1, sliders, 1), WRONG_SIZE, "sliders");
    FAILS(throng_poses_mirror(poses, person->archive, NULL, switches, 1), WRONG_SIZE, "19");
    FAILS(throng_poses_two_bone_ik(poses, &ik, goals, 1, NULL), WRONG_SIZE, "goals");
    FAILS(throng_poses_local(poses, 0, local, bones - 1), WRONG_SIZE, "transforms");
    FAILS(throng_poses_local(poses, COUNT, local, bones), INVALID, "no pose 19");
    FAILS(throng_poses_write(poses, &BONES, &(ThrongBuffer){local, sizeof(Bone), 0}), WRONG_SIZE, "buffer");

    FAILS(throng_poses_set_simd(poses, 99), INVALID, "THRONG_SIMD_");
    FAILS(throng_poses_mirror(poses, person->archive, "sdies", switches, COUNT), UNKNOWN_NAME, "sides");
    const ThrongAim tail = {.size = sizeof tail, .chain = &(ThrongAimLink){"tail", 1}, .link_count = 1};
    FAILS(throng_poses_aim(poses, &tail, goals, COUNT), UNKNOWN_NAME, "tail");
    goals[7].size = 0;
    FAILS(throng_poses_two_bone_ik(poses, &ik, goals, COUNT, NULL), INVALID, "THRONG_INIT");
    goals[7].size = 2 * sizeof goals[0];
    FAILS(throng_poses_two_bone_ik(poses, &ik, goals, COUNT, NULL), INVALID, "struct 7");

    CHECK(error_between(poses, other) == 0);
    throng_mask_free(upper);
    throng_poses_free(poses);
    throng_poses_free(other);
    throng_poses_free(empty);
}

void test_poses(const Person *person) {
    sampling_gives_a_crowds_poses(person);
    local_transforms_carry_a_pose_to_another_batch(person);
    blends_fades_and_overlays_give_a_crowds_poses(person);
    an_accumulation_gives_a_fade(person);
    additive_clips_and_maps_give_a_crowds_poses(person);
    a_layer_follows_its_sliders_and_a_changed_mask(person);
    each_hand_reaches_its_own_goal(person);
    aiming_gives_a_crowds_poses_when_a_name_is_rewritten(person);
    each_new_socket_is_written(person);
    wrong_calls_are_refused_and_change_nothing(person);
}
