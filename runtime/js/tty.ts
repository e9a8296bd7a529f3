/** An extension never has the terminal to itself. */
export const isatty = (): boolean => false;
