// Wrong calls give a status and a message.

#include "support.h"

static void bad_files_and_names_are_named(const Person *person) {
    ThrongArchive *archive = person->archive;
    ThrongClip *clip;
    FAILS(throng_archive_read("absent.throng", &archive), IO, "absent.throng");
    CHECK(archive == NULL);
    FAILS(throng_archive_from_memory("not an archive", 14, &archive), BAD_ARCHIVE, "memory");
    FAILS(throng_archive_from_memory(NULL, 0, &archive), BAD_ARCHIVE, "memory");
    FAILS(throng_archive_clip(person->archive, "wakl", &clip), UNKNOWN_NAME, "\"walk\"");
    FAILS(throng_archive_clip(person->archive, "\xff", &clip), INVALID, "UTF-8");
    FAILS(throng_archive_clip_at(person->archive, SIZE_MAX, &clip), INVALID, "no clip");
}

static void an_archive_opens_mapped_and_from_unaligned_memory(const Person *person) {
    enum { ROOM = 1 << 20 };
    ThrongArchive *archives[2];
    char *bytes = malloc(ROOM + 1);
    FILE *file = fopen(person->path, "rb");
    const size_t length = fread(bytes + 1, 1, ROOM, file);
    fclose(file);
    FAILS(throng_archive_from_memory(bytes + 1, length - 1, archives), BAD_ARCHIVE, "bytes");
    OK(throng_archive_from_memory(bytes + 1, length, &archives[0]));
    free(bytes);
    OK(throng_archive_map(person->path, &archives[1]));
    for (int index = 0; index < 2; index++) {
        ThrongBoneInfo info = {.size = sizeof info};
        size_t bone;
        OK(throng_archive_verify(archives[index]));
        OK(throng_archive_find_bone(archives[index], "head", &bone));
        OK(throng_archive_bone_info(archives[index], bone, &info));
        CHECK(info.role.length == 4 && !memcmp(info.role.bytes, "head", 4) && info.parent >= 0);
        throng_archive_free(archives[index]);
    }
}

static void nulls_are_refused(const Person *person) {
    ThrongArchive *archive;
    ThrongClipSet *set;
    ThrongProgram *program;
    FAILS(throng_archive_read(NULL, &archive), INVALID, "null");
    FAILS(throng_archive_read(person->path, NULL), INVALID, "null");
    FAILS(throng_archive_verify(NULL), INVALID, "Archive is null");
    FAILS(throng_archive_info(person->archive, NULL), INVALID, "null");
    FAILS(throng_clip_set_new(NULL, 2, &set), INVALID, "null");
    FAILS(throng_clip_set_new((const ThrongClip *[]){NULL}, 1, &set), INVALID, "null");
    FAILS(throng_program_build(NULL, &program), INVALID, "null");
    FAILS(throng_crowd_update(NULL, NULL), INVALID, "null");
    FAILS(throng_crowd_run_job(NULL, 0), INVALID, "null");
    throng_crowd_free(NULL);
}

static void structs_of_other_releases_fit(const Person *person) {
    ThrongArchiveInfo older = {.size = offsetof(ThrongArchiveInfo, clips), .clips = 999};
    OK(throng_archive_info(person->archive, &older));
    CHECK(older.bones > 15 && older.clips == 999);
    older.size = 0;
    FAILS(throng_archive_info(person->archive, &older), INVALID, "THRONG_INIT");

    ThrongCrowdBuilder *settings = settings_of(gait_program(person), 1);
    struct {
        ThrongLayout known;
        size_t later;
    } newer;
    memset(&newer, 0, sizeof newer);
    newer.known.size = sizeof newer;
    OK(throng_crowd_builder_add_output(settings, &newer.known));
    newer.later = 1;
    FAILS(throng_crowd_builder_add_output(settings, &newer.known), INVALID, "later release");
    newer.known.format = 99;
    newer.known.size = sizeof(size_t);
    OK(throng_crowd_builder_add_output(settings, &newer.known));
    newer.known.size = sizeof newer.known;
    FAILS(throng_crowd_builder_add_output(settings, &newer.known), INVALID, "THRONG_FORMAT_");
    FAILS(throng_crowd_builder_set_simd(settings, 99), INVALID, "THRONG_SIMD_");
    FAILS(throng_crowd_builder_set_root_motion(settings, 3), INVALID, "THRONG_ROOT_MOTION_");
    throng_crowd_builder_free(settings);
}

static void made_up_handles_are_refused(const Person *person) {
    ThrongProgram *program;
    for (int kind = 0; kind < 4; kind++) {
        ThrongProgramBuilder *builder = gait_program(person);
        OK(kind == 0   ? throng_program_overwrite(builder, throng_weight_parameter(7))
           : kind == 1 ? throng_program_overwrite(builder, throng_weight_slot(7))
           : kind == 2 ? throng_program_attach_weights(builder, 7)
                       : throng_program_blend_slots(builder, (ThrongSlot[]){0, 7}, 2));
        FAILS(throng_program_build(&builder, &program), BAD_PROGRAM, "7");
        CHECK(builder == NULL && program == NULL);
    }
    Stage stage = open_stage(settings_of(gait_program(person), 1));
    const ThrongCharacter character = in_row(&stage, 0);
    FAILS(throng_crowd_seek(stage.crowd, character, UINT32_MAX, 0), INVALID, "no slot");
    FAILS(throng_crowd_set_contact(stage.crowd, character, 5, NULL), INVALID, "THRONG_LIMB_");
    FAILS(throng_crowd_seek(stage.crowd, 0, 0, 0), STALE_CHARACTER, "removed");
    OK(throng_crowd_remove(stage.crowd, character));
    FAILS(throng_crowd_seek(stage.crowd, character, 0, 0), STALE_CHARACTER, "removed");
    close_stage(&stage);
}

static void placements_are_finite_and_may_lack_a_rotation(const Person *person) {
    Stage stage = open_stage(settings_of(gait_program(person), 1));
    const ThrongCharacter character = in_row(&stage, 0);
    const ThrongPlacement lost = throng_placement(NAN, 0, 0, 0);
    ThrongPlacement placement = {.position = {1, 0, 2}};
    OK(throng_crowd_teleport(stage.crowd, character, placement));
    FAILS(throng_crowd_place(stage.crowd, character, lost), INVALID, "finite");
    FAILS(throng_crowd_teleport(stage.crowd, character, lost), INVALID, "finite");
    FAILS(throng_crowd_place_all(stage.crowd, &lost, 1), INVALID, "finite");
    OK(throng_crowd_placement(stage.crowd, character, &placement));
    CHECK(placement.position[0] == 1 && placement.rotation[3] == 1);
    close_stage(&stage);
}

static void bad_frames_are_refused(const Person *person) {
    Stage stage = open_stage(settings_of(gait_program(person), 2));
    ThrongBuffer buffers[2] = {stage.out, stage.out};
    ThrongFrame frame = frame_of(&stage, NAN);
    FAILS(throng_crowd_update(stage.crowd, &frame), INVALID, "finite");
    frame = (ThrongFrame){.size = sizeof frame, .buffers = buffers, .buffer_count = 2};
    FAILS(throng_crowd_update(stage.crowd, &frame), INVALID, "overlap");
    frame.buffer_count = 1;
    buffers[0].bytes--;
    FAILS(throng_crowd_update(stage.crowd, &frame), WRONG_SIZE, "bytes");
    buffers[0].memory = NULL;
    FAILS(throng_crowd_update(stage.crowd, &frame), INVALID, "null");
    close_stage(&stage);
}

static void calls_out_of_order_are_refused(const Person *person) {
    Stage stage = open_stage(settings_of(gait_program(person), 2));
    const ThrongFrame frame = frame_of(&stage, 0.1f);
    const ThrongCharacter character = in_row(&stage, 0);
    size_t jobs;
    FAILS(throng_crowd_begin_stage(stage.crowd, 0, &jobs), OUT_OF_ORDER, "no frame");
    OK(throng_crowd_begin_frame(stage.crowd, &frame));
    FAILS(throng_crowd_begin_frame(stage.crowd, &frame), OUT_OF_ORDER, "frame open");
    FAILS(throng_crowd_remove(stage.crowd, character), OUT_OF_ORDER, "frame open");
    FAILS(throng_crowd_begin_stage(stage.crowd, 1, &jobs), OUT_OF_ORDER, "stage 0 is next");
    OK(throng_crowd_begin_stage(stage.crowd, 0, &jobs));
    FAILS(throng_crowd_begin_stage(stage.crowd, 1, &jobs), OUT_OF_ORDER, "1 more jobs");
    FAILS(throng_crowd_run_job(stage.crowd, jobs), INVALID, "no job");
    OK(throng_crowd_run_job(stage.crowd, 0));
    FAILS(throng_crowd_run_job(stage.crowd, 0), OUT_OF_ORDER, "already");
    FAILS(throng_crowd_end_frame(stage.crowd), OUT_OF_ORDER, "before all its jobs");
    step(&stage, 0.1f);

    // A crowd may be freed in the middle of a frame.
    OK(throng_crowd_begin_frame(stage.crowd, &frame));
    OK(throng_crowd_begin_stage(stage.crowd, 0, &jobs));
    close_stage(&stage);
}

void test_refusals(const Person *person) {
    bad_files_and_names_are_named(person);
    an_archive_opens_mapped_and_from_unaligned_memory(person);
    nulls_are_refused(person);
    structs_of_other_releases_fit(person);
    made_up_handles_are_refused(person);
    placements_are_finite_and_may_lack_a_rotation(person);
    bad_frames_are_refused(person);
    calls_out_of_order_are_refused(person);
}
