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
  figures: FigureData[];
  scenes: { name: string; panels: PanelData[] }[];
}

interface FigureData {
  anchors: (number | null)[];
  parts: PartData[];
  size: number;
  quantum: number;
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
}

interface CardData {
  rows: { label: string; value: string; limit: string; verdict: Verdict }[];
  notes: string[];
  curves: { label: string; left: boolean; values: number[] }[];
  band: [number, number] | null;
}
