// Skinning on the CPU.

#include "support.h"

// By columns: a quarter turn about Y, which takes +Z to +X; and a shift of 2 m along X.
static const float PALETTE[32] = {0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1,
                                  1, 0, 0,  0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1};

static bool are_near(const float *found, const float *wanted, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (!(fabsf(found[at] - wanted[at]) < 1e-6f)) return false;
    }
    return true;
}

void test_skinning(const Person *person) {
    (void)person;
    const float bound[6] = {0, 0, 1, 0, 1, 1}, facing[6] = {0, 0, 1, 0, 0, 1};
    const uint16_t joints[4] = {0, 99, 0, 1};
    float weights[4] = {1, 0, 3, 3}, positions[6], normals[6];
    ThrongSkinnedMesh *mesh;
    ThrongVertices vertices;
    THRONG_INIT(vertices);
    vertices.count = 2;
    vertices.positions = bound;
    vertices.normals = facing;
    vertices.influences = 2;
    vertices.joints = joints;
    vertices.weights = weights;
    vertices.format = THRONG_FORMAT_COLUMNS_4X4;
    OK(throng_skinned_mesh_new(&vertices, &mesh));
    OK(throng_skinned_mesh_skin(mesh, PALETTE, 32, positions, normals, 2));
    CHECK(are_near(positions, (const float[]){1, 0, 0, 1.5f, 1, 0.5f}, 6));
    CHECK(are_near(normals, (const float[]){1, 0, 0, sqrtf(0.5f), 0, sqrtf(0.5f)}, 6));
    OK(throng_skinned_mesh_skin(mesh, PALETTE, 32, positions, NULL, 2));
    FAILS(throng_skinned_mesh_skin(mesh, PALETTE, 16, positions, NULL, 2), WRONG_SIZE, "palette");
    FAILS(throng_skinned_mesh_skin(mesh, PALETTE, 32, positions, NULL, 1), WRONG_SIZE, "positions");
    FAILS(throng_skinned_mesh_skin(mesh, PALETTE, 32, NULL, NULL, 2), INVALID, "null");
    throng_skinned_mesh_free(mesh);

    vertices.format = THRONG_FORMAT_DUAL_QUATERNION;
    FAILS(throng_skinned_mesh_new(&vertices, &mesh), INVALID, "matrices");
    weights[0] = 0;
    FAILS(throng_skinned_mesh_new(&vertices, &mesh), INVALID, "vertex 0");
    CHECK(mesh == NULL);
}
