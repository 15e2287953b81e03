//! The opcodes that are written, or that need a name where they are read.

pub const ACONST_NULL: u8 = 1;
pub const ICONST_0: u8 = 3;
pub const BIPUSH: u8 = 16;
pub const LDC_W: u8 = 19;
/// Followed by those for long, float, double and object.
pub const ILOAD: u8 = 21;
/// Four for each of those types.
pub const ILOAD_0: u8 = 26;
pub const ISTORE: u8 = 54;
pub const ISTORE_0: u8 = 59;
pub const POP: u8 = 87;
pub const POP2: u8 = 88;
pub const DUP: u8 = 89;
pub const DUP2: u8 = 92;
pub const DUP2_X2: u8 = 94;
pub const SWAP: u8 = 95;
pub const IADD: u8 = 96;
pub const ISUB: u8 = 100;
pub const IMUL: u8 = 104;
pub const ISHL: u8 = 120;
pub const IINC: u8 = 132;
pub const I2L: u8 = 133;
pub const F2D: u8 = 141;
pub const IFNE: u8 = 154;
pub const TABLESWITCH: u8 = 170;
pub const LOOKUPSWITCH: u8 = 171;
pub const INVOKESTATIC: u8 = 184;
pub const ATHROW: u8 = 191;
pub const WIDE: u8 = 196;
pub const GOTO_W: u8 = 200;
pub const JSR_W: u8 = 201;
