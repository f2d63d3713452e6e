// The JSON that `page.rs` writes. Lengths are metres and times are seconds.

type Vec = [number, number, number];
type Tone = "trunk" | "left" | "right" | "head" | "dark";
type Palette = Record<Tone, Vec>;
type Verdict = "unjudged" | "passed" | "warned" | "failed";
type FaceKind = "floor" | "oddTread" | "evenTread" | "side";

interface PageData {
  title: string;
  note: string;
  colouring: string;
  board: boolean;
  /** The labels of the tables' rows, each with its meaning. */
  terms: [string, string][];
  meshes: MeshData[];
  figures: FigureData[];
  scenes: { name: string; panels: PanelData[] }[];
}

interface FigureData {
  anchors: (number | null)[];
  parts: PartData[];
  size: number;
  quantum: number;
  /** The point of each of its panel's matches. */
  marks: number[];
  mesh: number | null;
  skinning: SkinningData | null;
}

/** See `figure/skinning.rs`. */
interface SkinningData {
  parents: (number | null)[];
  rest: number[][];
  steps: Vec[];
  joints: number[];
  inverseBinds: number[][];
  skinStarts: number[];
}

interface MeshData {
  name: string;
  surfaces: SurfaceData[];
  materials: MaterialData[];
  /** Data URLs. */
  images: string[];
}

/** Its strings are arrays in base64, of the types that `meshes.js` lists. The last two may be empty. */
interface SurfaceData {
  skin: number;
  material: number;
  /** Whether an index of `triangles` takes four bytes rather than two. */
  isLarge: boolean;
  triangles: string;
  positions: string;
  normals: string;
  joints: string;
  weights: string;
  uvs: string;
  colours: string;
}

interface MaterialData {
  colour: number[];
  texture: { image: number; wraps: [number, number]; isPixelated: boolean } | null;
  cutoff: number;
  isDoubleSided: boolean;
}

interface PartData {
  ends: [number, number];
  radii: [number, number];
  tone: Tone;
  stretch: { across: [number, number]; factor: number } | null;
}

interface PanelData {
  label: string;
  start: number;
  frameRate: number;
  facing: number;
  ground: GroundData | null;
  floors: FloorsData | null;
  walls: [number, number][][];
  card: CardData | null;
  groundSpeed: number | null;
  matches: string[];
  actors: ActorData[];
}

interface GroundData {
  corner: [number, number];
  spacing: [number, number];
  columns: number;
  heights: number[];
}

interface FloorsData {
  origin: Vec;
  /** The corners of each face, in millimetres from the origin. */
  faces: Partial<Record<FaceKind, Vec[][]>>;
  storeys: number[];
}

interface ActorData {
  id: string;
  tint: number | null;
  girth: number;
  figure: number;
  bounds: [Vec, Vec] | null;
  runs: RunData[];
  /** The frame from which it plays each take of a database, with the clip and its manner. */
  takes?: [number, string, string][];
}

interface RunData {
  first: number;
  count: number;
  origin: Vec;
  data: string;
  bones?: string;
}

interface CardData {
  rows: { label: string; value: string; limit: string; verdict: Verdict }[];
  notes: string[];
  curves: { label: string; left: boolean; values: number[] }[];
  band: [number, number] | null;
}
