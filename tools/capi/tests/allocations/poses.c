// Direct calls allocate nothing once a batch has made them.

#include "counting.h"

// The first round must allocate, which shows that counting works.
#define SETTLES(call)                                                                              \
    do {                                                                                           \
        const size_t before = allocations;                                                         \
        OK(call);                                                                                  \
        check((allocations > before) == (round == 0), "allocations of " #call, __FILE__, __LINE__); \
    } while (0)

void count_direct_calls(const Person *person) {
    ThrongPoses *poses, *rest, *deltas;
    ThrongPosesInfo info = {.size = sizeof info};
    ThrongClip *lean;
    ThrongClipSet *leans;
    ThrongMask *upper;
    ThrongProfile *profile;
    ThrongSocket *hat;
    OK(throng_poses_new(person->archive, 1, &poses));
    OK(throng_poses_new(person->archive, 1, &rest));
    OK(throng_poses_new(person->archive, 1, &deltas));
    OK(throng_poses_info(poses, &info));
    OK(throng_archive_clip(person->archive, "lean", &lean));
    OK(throng_clip_set_new((const ThrongClip *[]){lean}, 1, &leans));
    OK(throng_mask_upper_body(person->archive, 0, &upper));
    OK(throng_profile_new(person->archive, THRONG_PROFILE_BY_TIME, &profile));
    OK(throng_socket_new(person->archive, "hat", "head", NULL, &hat));
    const ThrongTwoBoneIk arm = {.size = sizeof arm, .limb = THRONG_LIMB_LEFT_ARM};
    const ThrongTwoBoneIk leg = {
        .size = sizeof leg, .joints = {"leftUpperLeg", "leftLowerLeg", "leftFoot"}, .hinge = {0, 0, 1}};
    const ThrongAim look = {
        .size = sizeof look, .chain = &(ThrongAimLink){"head", 1}, .link_count = 1, .max_angle = 1};
    const ThrongLayout bones = {
        .size = sizeof bones, .content = THRONG_CONTENT_BONES, .only = (size_t[]){3}, .only_count = 1};
    const ThrongLayout sockets = {.size = sizeof sockets,
                                  .content = THRONG_CONTENT_SOCKETS,
                                  .sockets = (const ThrongSocket *[]){hat},
                                  .socket_count = 1};
    float row[12], metres_left, bone_weights[256] = {0};
    const ThrongBuffer out = {row, sizeof row, 0};
    // A call is compiled anew for a batch that has become additive, so this one starts that way.
    OK(throng_poses_sample(deltas, leans, &(ThrongClipTime){lean, 0}, 1));

    for (int round = 0; round < 3; round++) {
        const float share = 0.2f * (float)(round + 1);
        const ThrongGoal goal = {.size = sizeof goal, .position = {share, 1, 0.3f}, .weight = 1};
        const ThrongSliders sliders = {.base = share, .global = 1};
        SETTLES(throng_poses_blend(poses, &(ThrongBlendBatch){rest, &share, upper}, 1, 1));
        SETTLES(throng_poses_retarget(poses, rest, person->archive, "itself"));
        SETTLES(throng_poses_sample(poses, person->gaits, &(ThrongClipTime){person->walk, share}, 1));
        SETTLES(throng_poses_sample(deltas, leans, &(ThrongClipTime){lean, share}, 1));
        SETTLES(throng_poses_overlay(poses, rest, &share, 1, upper));
        SETTLES(throng_poses_transition(poses, rest, &share, 1, profile));
        SETTLES(throng_poses_overwrite(poses, &share, 1));
        SETTLES(throng_poses_add(poses, rest, &share, 1));
        SETTLES(throng_poses_add_per_bone(poses, rest, &share, 1, bone_weights, info.bones));
        SETTLES(throng_poses_normalize(poses));
        SETTLES(throng_poses_additive(poses, deltas, &share, 1, upper));
        SETTLES(throng_poses_layer(poses, rest, rest, (const ThrongMask *[]){upper}, 1, &sliders, 1));
        SETTLES(throng_poses_mirror(poses, person->archive, "sides", &(bool){true}, 1));
        SETTLES(throng_poses_two_bone_ik(poses, &arm, &goal, 1, &metres_left));
        SETTLES(throng_poses_two_bone_ik(poses, &leg, &goal, 1, NULL));
        SETTLES(throng_poses_aim(poses, &look, &goal, 1));
        SETTLES(throng_poses_write(poses, &bones, &out));
        SETTLES(throng_poses_write(poses, &sockets, &out));
    }
}
