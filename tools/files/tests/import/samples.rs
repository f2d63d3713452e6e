//! Small source files of each format.

use serde_json::{Value, json};
use std::fmt::Write;
use throng_files::export::Glb;

pub const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// From no turn to a quarter turn about Z.
pub const QUARTER_TURN: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, HALF, HALF];

/// A glTF file with one animation.
#[derive(Clone)]
pub struct Gltf {
    pub glb: Glb,
    pub animation: Value,
}

impl Gltf {
    /// `joints` make up one skin, unless there are none.
    pub fn new(nodes: Value, joints: &[usize]) -> Self {
        let mut glb = Glb::default();
        glb.set("nodes", nodes);
        if !joints.is_empty() {
            glb.add("skins", json!({"joints": joints}));
        }
        Self { glb, animation: json!({"channels": [], "samplers": []}) }
    }

    /// A shoulder 1 m up, with an elbow and a hand 1 m apart along X.
    pub fn arm() -> Self {
        let nodes = json!([
            {"name": "shoulder", "translation": [0, 1, 0], "children": [1]},
            {"name": "elbow", "translation": [1, 0, 0], "children": [2]},
            {"name": "hand", "translation": [1, 0, 0]},
        ]);
        Self::new(nodes, &[0, 1, 2])
    }

    pub fn named(mut self, name: &str) -> Self {
        self.animation["name"] = name.into();
        self
    }

    pub fn channel(
        mut self,
        target: Value,
        interpolation: &str,
        times: &[f32],
        output: usize,
    ) -> Self {
        let input = self.glb.add_bounded(1, times);
        let samplers = self.animation["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        let channel = json!({"sampler": samplers.len() - 1, "target": target});
        self.animation["channels"].as_array_mut().unwrap().push(channel);
        self
    }

    pub fn track(
        mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) -> Self {
        let width = match path {
            "weights" => 1,
            "rotation" => 4,
            _ => 3,
        };
        let output = self.glb.add_accessor(width, values);
        self.channel(json!({"node": node, "path": path}), interpolation, times, output)
    }

    /// Turns a node a quarter about Z in one second.
    pub fn turning(self, node: usize) -> Self {
        self.track((node, "rotation"), "LINEAR", &[0.0, 1.0], &QUARTER_TURN)
    }

    pub fn bytes(mut self) -> Vec<u8> {
        if self.animation["channels"] != json!([]) {
            self.glb.add("animations", self.animation);
        }
        self.glb.into_bytes().unwrap()
    }
}

/// The document and the buffer of a GLB file.
pub fn split(glb: &[u8]) -> (Value, &[u8]) {
    let end = 20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&glb[20..end]).unwrap(), glb.get(end + 8..).unwrap_or_default())
}

/// A GLB file as a `.gltf` document that holds its buffer.
pub fn embedded(glb: &[u8]) -> Value {
    use base64::prelude::*;
    let (mut document, buffer) = split(glb);
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer));
    document["buffers"][0]["uri"] = uri.into();
    document
}

/// A file that uses every way to store keys: sparse, meshopt, cubic, stepped and morph weights.
pub fn varied_gltf() -> Vec<u8> {
    let mut file =
        Gltf::arm().track((2, "scale"), "STEP", &[0.0, 0.5], &[1.0, 1.0, 1.0, 2.0, 2.0, 2.0]);
    let binds = file.glb.add_accessor(16, &[1.0_f32; 48]);
    file.glb.list("skins")[0]["inverseBindMatrices"] = binds.into();
    let (place, value) =
        (file.glb.add_view(&[1]), file.glb.add_view(bytemuck::cast_slice(&[0.0_f32, 3.0, 0.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": place, "componentType": 5121}, "values": {"bufferView": value}});
    let sparse = file.glb.add(
        "accessors",
        json!({"componentType": 5126, "type": "VEC3", "count": 2, "sparse": sparse}),
    );

    let turns: Vec<[f32; 4]> = QUARTER_TURN.as_chunks().0.to_vec();
    let packed = meshopt::encode_vertex_buffer(&meshopt::encode_filter_quat(&turns, 16)).unwrap();
    let view = file.glb.add_view(&packed);
    let view = &mut file.glb.list("bufferViews")[view];
    let mut stream = view.clone();
    (stream["byteStride"], stream["count"]) = (8.into(), 2.into());
    (stream["mode"], stream["filter"]) = ("ATTRIBUTES".into(), "QUATERNION".into());
    view["extensions"] = json!({"EXT_meshopt_compression": stream});
    let view = file.glb.list("bufferViews").len() - 1;
    let turns = json!({"bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC4", "count": 2});
    let turns = file.glb.add("accessors", turns);

    file.channel(json!({"node": 0, "path": "translation"}), "LINEAR", &[0.0, 1.0], sparse)
        .channel(json!({"node": 1, "path": "rotation"}), "LINEAR", &[0.0, 1.0], turns)
        .track((2, "weights"), "CUBICSPLINE", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 1.0, 0.0])
        .bytes()
}

/// A root, a neck with six channels, and a head.
pub const BVH: &str = "HIERARCHY
ROOT Hips
{
  OFFSET 5 5 5
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Bip01 Neck
  {
    OFFSET 0 0 1
    CHANNELS 6 Xposition Yposition Zposition Xrotation Yrotation Zrotation
    JOINT Head
    {
      OFFSET 1 0 0
      CHANNELS 0
      End Site
      {
        OFFSET 0 0 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.25
0 1 0 0 0 0 0 0 1 0 0 0
0 1 0 90 90 0 0 0 1 0 0 0
0 1 0 0 0 0 0 0 0.5 90 90 0
";

/// An ASCII FBX 7.4 file with one take.
#[derive(Clone, Default)]
pub struct Fbx {
    /// Properties of the global settings.
    pub settings: String,
    objects: String,
    connections: String,
    next: usize,
}

const TICKS: f64 = 46_186_158_000.0;

/// A property of up to three numbers.
pub fn property(name: &str, numbers: &[f64]) -> String {
    let numbers: Vec<String> = numbers.iter().map(f64::to_string).collect();
    let (kind, flags) = match numbers.len() {
        1 if name.starts_with(char::is_lowercase) => ("Number", "A+U"),
        1 => ("double", ""),
        _ => ("Vector3D", ""),
    };
    format!("P: \"{name}\", \"{kind}\", \"\", \"{flags}\",{}\n", numbers.join(","))
}

impl Fbx {
    /// A shoulder 100 units along Y, with an elbow and a hand 100 apart along X. They are 1, 2, 3.
    pub fn arm(shoulder: &str, elbow: &str) -> Self {
        let mut file = Self::default();
        let along = |x, y| property("Lcl Translation", &[x, y, 0.0]);
        file.node("shoulder", "LimbNode", 0, &(along(0.0, 100.0) + shoulder));
        file.node("elbow", "LimbNode", 1, &(along(100.0, 0.0) + elbow));
        file.node("hand", "LimbNode", 2, &along(100.0, 0.0));
        file
    }

    fn object(&mut self, id: usize, (class, name, kind): (&str, &str, &str), body: &str) {
        writeln!(self.objects, "{class}: {id}, \"{class}::{name}\", \"{kind}\" {{\n{body}}}")
            .unwrap();
    }

    pub fn node(&mut self, name: &str, kind: &str, parent: usize, properties: &str) -> usize {
        self.next += 1;
        let id = self.next;
        let inherit = if properties.contains("InheritType") {
            String::new()
        } else {
            property("InheritType", &[1.0])
        };
        self.object(
            id,
            ("Model", name, kind),
            &format!("Properties70: {{\n{inherit}{properties}}}\n"),
        );
        self.object(id + 1000, ("NodeAttribute", "", kind), "");
        writeln!(self.connections, "C: \"OO\",{id},{parent}\nC: \"OO\",{},{id}", id + 1000)
            .unwrap();
        id
    }

    /// Animates one number of a property by linear keys of seconds and value.
    pub fn curve(mut self, node: usize, (name, part): (&str, &str), keys: &[(f64, f64)]) -> Self {
        let owner = self.curve_node(node, name, "");
        self.keys(owner, part, keys);
        self
    }

    /// Likewise for all three numbers.
    pub fn curves(mut self, node: usize, name: &str, keys: [&[(f64, f64)]; 3]) -> Self {
        let owner = self.curve_node(node, name, "");
        ["X", "Y", "Z"].into_iter().zip(keys).for_each(|(part, keys)| self.keys(owner, part, keys));
        self
    }

    fn curve_node(&mut self, node: usize, name: &str, body: &str) -> usize {
        self.next += 1;
        let id = self.next;
        self.object(id, ("AnimationCurveNode", name, ""), body);
        writeln!(self.connections, "C: \"OP\",{id},{node}, \"{name}\"\nC: \"OO\",{id},9001")
            .unwrap();
        id
    }

    fn keys(&mut self, owner: usize, part: &str, keys: &[(f64, f64)]) {
        self.next += 1;
        let (id, count) = (self.next, keys.len());
        let list = |pick: fn(&(f64, f64)) -> f64| {
            keys.iter().map(|key| pick(key).to_string()).collect::<Vec<_>>().join(",")
        };
        let (times, values) = (list(|key| (key.0 * TICKS).round()), list(|key| key.1));
        let body = format!(
            "KeyTime: *{count} {{\na: {times}\n}}\nKeyValueFloat: *{count} {{\na: {values}\n}}\n\
             KeyAttrFlags: *1 {{\na: 4\n}}\nKeyAttrDataFloat: *4 {{\na: 0,0,0,0\n}}\n\
             KeyAttrRefCount: *1 {{\na: {count}\n}}\n"
        );
        self.object(id, ("AnimationCurve", "", ""), &body);
        writeln!(self.connections, "C: \"OP\",{id},{owner}, \"d|{part}\"").unwrap();
    }

    /// Gives all curves so far cubic keys with automatic tangents.
    pub fn cubic(mut self) -> Self {
        self.objects =
            self.objects.replace("KeyAttrFlags: *1 {\na: 4\n", "KeyAttrFlags: *1 {\na: 264\n");
        self
    }

    /// Gives a property a curve node with values and no curves.
    pub fn held(mut self, node: usize, name: &str, values: [f64; 3]) -> Self {
        let parts = ["d|X", "d|Y", "d|Z"].into_iter().zip(values);
        let parts = String::from_iter(parts.map(|(part, value)| property(part, &[value])));
        self.curve_node(node, name, &format!("Properties70: {{\n{parts}}}\n"));
        self
    }

    /// Adds a blend shape deformer, each of whose channels rises to 100% in a second.
    pub fn morphs(mut self, deformer: &str, channels: &[&str]) -> Self {
        self.next += 1;
        let owner = self.next;
        self.object(owner, ("Deformer", deformer, "BlendShape"), "");
        for name in channels {
            self.next += 1;
            let id = self.next;
            self.object(id, ("Deformer", name, "BlendShapeChannel"), "");
            writeln!(self.connections, "C: \"OO\",{id},{owner}").unwrap();
            self = self.curve(id, ("DeformPercent", "DeformPercent"), &[(0.0, 0.0), (1.0, 100.0)]);
        }
        self
    }

    /// The file, whose take has this name and this range in seconds.
    pub fn text(mut self, take: &str, range: [f64; 2]) -> String {
        let [start, stop] = range.map(|time| (time * TICKS).round());
        let range = format!(
            "Properties70: {{\nP: \"LocalStart\", \"KTime\", \"Time\", \"\",{start}\n\
             P: \"LocalStop\", \"KTime\", \"Time\", \"\",{stop}\n}}\n"
        );
        self.object(9000, ("AnimationStack", take, ""), &range);
        self.object(9001, ("AnimationLayer", "base", ""), "");
        let Self { settings, objects, connections, .. } = self;
        let (objects, rate) =
            (objects.replace("AnimationStack::", "AnimStack::"), property("TimeMode", &[6.0]));
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{rate}{settings}}}\n}}\nObjects: {{\n{objects}}}\n\
             Connections: {{\n{connections}C: \"OO\",9001,9000\n}}\n"
        )
    }
}
