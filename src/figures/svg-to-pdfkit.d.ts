declare module "svg-to-pdfkit" {
  interface Options {
    width: number;
    height: number;
    assumePt: boolean;
    fontCallback: (family: string, bold: boolean) => string;
  }
  export default function drawSvg(pdf: PDFKit.PDFDocument, svg: string, x: number, y: number, options: Options): void;
}
