//! A class file, read as far as its methods, and written back with some of their code replaced.

use std::ops::Range;

use super::bytes::{ByteReader, WriteBytes};
use super::{ConstantPool, Error, NewConstants, Result, classes_in};

const MAGIC: [u8; 4] = [0xca, 0xfe, 0xba, 0xbe];
/// Where the constant pool's count lies.
const POOL_START: usize = 8;
const FIRST_VERSION_WITH_FRAMES: u16 = 50;
/// A class file's version is that of its Java plus this.
const VERSION_OFFSET: u16 = 44;

mod access {
    pub const PUBLIC: u16 = 0x0001;
    pub const STATIC: u16 = 0x0008;
    pub const BRIDGE: u16 = 0x0040;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
}

/// A parsed class file, which borrows its bytes.
pub struct ClassFile<'a> {
    bytes: &'a [u8],
    version: u16,
    pub(crate) pool: ConstantPool<'a>,
    pool_end: usize,
    access: u16,
    pub(super) this: u16,
    superclass: u16,
    interfaces: Vec<u16>,
    pub(crate) methods: Vec<MethodInfo<'a>>,
    source_file: Option<u16>,
    has_lines: bool,
    /// By bootstrap method: its arguments.
    bootstraps: Vec<Vec<u16>>,
    pub(super) inlined_lines: InlinedLines,
    recompiled: Option<Box<ClassFile<'a>>>,
}

#[derive(Default)]
pub struct MethodInfo<'a> {
    access: u16,
    pub name: String,
    pub descriptor: String,
    pub generic_signature: Option<String>,
    pub(super) descriptor_index: u16,
    pub(super) code: Option<Attribute<'a>>,
    pub(super) parameter_names: Option<&'a [u8]>,
}

pub(super) struct Attribute<'a> {
    pub name: u16,
    pub body: &'a [u8],
    /// Where its length and body lie in what it was read from.
    span: Range<usize>,
}

impl<'a> Attribute<'a> {
    pub fn read(reader: &mut ByteReader<'a>) -> Result<Self> {
        let (name, start) = (reader.u16()?, reader.at);
        Ok(Self { name, body: reader.sized()?, span: start..reader.at })
    }
}

impl<'a> ClassFile<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let reader = &mut ByteReader::new(bytes);
        let (magic, _minor, version) = (reader.array()?, reader.u16()?, reader.u16()?);
        if magic != MAGIC {
            return Err(Error::Malformed);
        }
        let (pool, pool_end) = (ConstantPool::read(reader)?, reader.at);
        let (access, this, superclass) = (reader.u16()?, reader.u16()?, reader.u16()?);
        pool.class(this)?;
        let interfaces = reader.list(ByteReader::u16)?;
        let _fields = reader.list(|field| field.take(6).and(field.list(Attribute::read)))?;
        let methods = reader.list(|method| MethodInfo::read(method, &pool))?;
        let (mut source_file, mut inlined_lines) = (None, InlinedLines::default());
        let mut bootstraps = Vec::new();
        for Attribute { name, body, .. } in reader.list(Attribute::read)? {
            match pool.text(name)? {
                "BootstrapMethods" => {
                    let arguments =
                        |entry: &mut ByteReader| entry.u16().and(entry.list(ByteReader::u16));
                    bootstraps = ByteReader::new(body).list(arguments)?;
                }
                "SourceFile" => source_file = Some(ByteReader::new(body).u16()?),
                "SourceDebugExtension" => inlined_lines = InlinedLines::read(body),
                _ => {}
            }
        }
        let has_lines = pool.texts().any(|text| text == "LineNumberTable");
        Ok(Self {
            bytes,
            version,
            pool,
            pool_end,
            access,
            this,
            superclass,
            interfaces,
            methods,
            source_file,
            has_lines,
            bootstraps,
            inlined_lines,
            recompiled: None,
        })
    }

    /// `recompiled` is the same class from its source with `-g`, or empty. Its names go into the
    /// sites and not into the class, where the messages of null pointers would show them.
    pub fn with_names_from(self, recompiled: &'a [u8]) -> Self {
        Self { recompiled: ClassFile::read(recompiled).ok().map(Box::new), ..self }
    }

    /// Where it has a method with the name and descriptor of one in another version of it.
    pub(crate) fn position_of(&self, wanted: &MethodInfo) -> Option<usize> {
        let mut methods = self.methods.iter();
        methods.position(|own| own.name == wanted.name && own.descriptor == wanted.descriptor)
    }

    pub(crate) fn recompiled(&self) -> Option<&Self> {
        self.recompiled.as_deref()
    }

    /// Whether it was compiled without `-g`, which names at least `this` and the parameters.
    pub fn lacks_variable_names(&self) -> bool {
        let has_variables = |method: &MethodInfo| {
            method.has_code()
                && !method.is_generated()
                && (!method.is_static() || !method.descriptor.starts_with("()"))
        };
        self.methods.iter().any(has_variables)
            && self.pool.texts().all(|text| text != "LocalVariableTable")
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// The oldest that runs it, such as 17.
    pub fn java_version(&self) -> u16 {
        self.version.saturating_sub(VERSION_OFFSET)
    }

    pub fn supertypes(&self) -> impl Iterator<Item = &str> {
        self.superclass().into_iter().chain(self.interfaces())
    }

    /// Those that its source declares with a body, if the class itself is public.
    pub fn public_methods(&self) -> impl Iterator<Item = &MethodInfo<'a>> {
        self.methods.iter().filter(|method| {
            self.access & method.access & access::PUBLIC != 0
                && method.access & (access::ABSTRACT | access::SYNTHETIC) == 0
        })
    }

    /// Those that its code uses.
    pub fn referenced_classes(&self) -> impl Iterator<Item = &str> {
        self.pool.classes()
    }

    /// The classes in the types of its own fields and methods, and of those that it uses.
    pub fn mentioned_types(&self) -> impl Iterator<Item = &str> {
        self.pool.texts().flat_map(classes_in)
    }

    /// Such as `shop/Cart$Line`.
    pub fn name(&self) -> &str {
        self.pool.class(self.this).expect("it was checked when the class was read")
    }

    pub(crate) fn superclass(&self) -> Option<&str> {
        self.pool.class(self.superclass).ok()
    }

    pub(crate) fn interfaces(&self) -> impl Iterator<Item = &str> {
        self.interfaces.iter().filter_map(|&index| self.pool.class(index).ok())
    }

    /// The name of the file that it was compiled from, without any folder.
    pub fn source_file(&self) -> Option<&str> {
        self.pool.text(self.source_file?).ok()
    }

    /// The constants that a dynamic call was made from, such as the text around joined strings.
    pub(crate) fn bootstrap_arguments(&self, member: u16) -> &[u16] {
        let arguments = self.pool.bootstrap(member).and_then(|at| self.bootstraps.get(at as usize));
        arguments.map_or(&[], Vec::as_slice)
    }

    /// Whether it names a class whose name starts so, as a type or as an annotation.
    pub fn refers_to(&self, prefix: &str) -> bool {
        let annotations = self.pool.texts().filter_map(|text| text.strip_prefix('L'));
        self.pool.classes().chain(annotations).any(|name| name.starts_with(prefix))
    }

    pub(crate) fn has_lines(&self) -> bool {
        self.has_lines
    }

    pub(super) fn has_frames(&self) -> bool {
        self.version >= FIRST_VERSION_WITH_FRAMES
    }

    /// `codes` holds, for each method, its new `Code` attribute if it has one. Returns the class,
    /// and where in it the added integers lie.
    pub(crate) fn write(
        &self,
        additions: &NewConstants,
        codes: &[Option<Vec<u8>>],
    ) -> (Vec<u8>, Vec<usize>) {
        let mut out = self.bytes[..POOL_START].to_vec();
        out.u16(additions.count as u16);
        out.extend_from_slice(&self.bytes[POOL_START + 2..self.pool_end]);
        out.extend_from_slice(&additions.bytes);
        let mut copied = self.pool_end;
        for (method, code) in self.methods.iter().zip(codes) {
            if let (Some(old), Some(new)) = (&method.code, code) {
                out.extend_from_slice(&self.bytes[copied..old.span.start]);
                out.sized(new);
                copied = old.span.end;
            }
        }
        out.extend_from_slice(&self.bytes[copied..]);
        (out, additions.integers.iter().map(|at| self.pool_end + at).collect())
    }
}

impl<'a> MethodInfo<'a> {
    fn read(reader: &mut ByteReader<'a>, pool: &ConstantPool) -> Result<Self> {
        let (access, name, descriptor_index) = (reader.u16()?, reader.u16()?, reader.u16()?);
        let (name, descriptor) = (pool.text(name)?.into(), pool.text(descriptor_index)?.into());
        let mut method = Self { access, name, descriptor, descriptor_index, ..Self::default() };
        for attribute in reader.list(Attribute::read)? {
            match pool.text(attribute.name)? {
                "Code" => method.code = Some(attribute),
                "Signature" => {
                    let text =
                        ByteReader::new(attribute.body).u16().and_then(|index| pool.text(index));
                    method.generic_signature = text.ok().map(Into::into);
                }
                "MethodParameters" => method.parameter_names = Some(attribute.body),
                _ => {}
            }
        }
        Ok(method)
    }

    pub fn has_code(&self) -> bool {
        self.code.is_some()
    }

    pub fn is_static(&self) -> bool {
        self.access & access::STATIC != 0
    }

    pub fn is_constructor(&self) -> bool {
        self.name == "<init>"
    }

    pub fn is_initialiser(&self) -> bool {
        self.name == "<clinit>"
    }

    /// Whether the compiler generated it, and it holds no code of the user's. Lambdas do hold some.
    pub fn is_generated(&self) -> bool {
        let is_synthetic = self.access & access::SYNTHETIC != 0;
        let starts = ["access$", "$values", "$deserializeLambda$", "$SWITCH_TABLE$", "class$"];
        self.access & access::BRIDGE != 0
            || is_synthetic && starts.iter().any(|start| self.name.starts_with(start))
            || is_synthetic && self.is_constructor()
    }
}

/// Kotlin numbers inlined code past the end of its file, and lists where each piece was called.
#[derive(Default)]
pub(super) struct InlinedLines(Vec<(Range<u32>, u32)>);

impl InlinedLines {
    /// Reads the `KotlinDebug` stratum of a source map (JSR 45).
    pub fn read(source_map: &[u8]) -> Self {
        let source_map = String::from_utf8_lossy(source_map);
        let stratum = source_map.lines().skip_while(|&line| line != "*S KotlinDebug");
        let entries = stratum.skip_while(|&line| line != "*L").skip(1);
        let entries = entries.take_while(|line| !line.starts_with('*'));
        Self(entries.filter_map(source_map_entry).collect())
    }

    /// The line in the class's own file that `line` ran for.
    pub fn origin(&self, line: u32) -> u32 {
        self.0.iter().find(|(lines, _)| lines.contains(&line)).map_or(line, |&(_, call)| call)
    }
}

/// `CALL[#FILE][,REPEATS]:FIRST[,LINES]`
fn source_map_entry(text: &str) -> Option<(Range<u32>, u32)> {
    fn counted(text: &str) -> Option<(u32, u32)> {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.split('#').next()?.parse().ok()?, count.parse().ok()?))
    }
    let (call, inlined) = text.split_once(':')?;
    let ((call, repeats), (first, lines)) = (counted(call)?, counted(inlined)?);
    Some((first..first.saturating_add(repeats.saturating_mul(lines)), call))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inlined_lines_lead_back_to_their_call() {
        let map = "SMAP\nA.kt\nKotlin\n*S Kotlin\n*L\n1#1,20:1\n1549#2:21\n\
                   *S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n*L\n7#1:21\n9#1:22,3\n*E\n";
        let lines = InlinedLines::read(map.as_bytes());
        assert_eq!([5, 21, 22, 24, 25].map(|line| lines.origin(line)), [5, 7, 9, 9, 25]);
    }
}
