import { codec } from "./native";

type Segment = { segment: string; index: number; input: string; isWordLike?: boolean };
type Segments = Iterable<Segment> & { containing(index: number): Segment | undefined };

/** Follows Unicode's default rules, whatever the locale. */
export class Segmenter {
  readonly #granularity: string;

  constructor(_locale?: unknown, { granularity = "grapheme" } = {}) {
    this.#granularity = granularity;
  }

  segment(text: string): Segments {
    const input = String(text);
    let end = 0;
    const segments = codec.segment(input, this.#granularity).map(({ length }) => {
      const found: Segment = { segment: input.slice(end, end + length), index: end, input };
      if (this.#granularity === "word") found.isWordLike = /[\p{L}\p{N}]/u.test(found.segment);
      end += length;
      return found;
    });
    return {
      [Symbol.iterator]: () => segments.values(),
      containing: (index) => (index < end ? segments.findLast((s) => s.index <= index) : undefined),
    };
  }
}
