//! The Java types that Kotlin knows by names of its own.

pub const PRIMITIVES: [(char, &str); 8] = [
    ('Z', "kotlin/Boolean"),
    ('B', "kotlin/Byte"),
    ('C', "kotlin/Char"),
    ('S', "kotlin/Short"),
    ('I', "kotlin/Int"),
    ('J', "kotlin/Long"),
    ('F', "kotlin/Float"),
    ('D', "kotlin/Double"),
];

/// `(Mutable)` marks a Java collection, which Kotlin takes as either the read-only or the mutable type.
const CLASSES: [(&str, &str); 25] = [
    ("java/lang/Object", "kotlin/Any"),
    ("java/lang/String", "kotlin/String"),
    ("java/lang/CharSequence", "kotlin/CharSequence"),
    ("java/lang/Throwable", "kotlin/Throwable"),
    ("java/lang/Cloneable", "kotlin/Cloneable"),
    ("java/lang/Number", "kotlin/Number"),
    ("java/lang/Comparable", "kotlin/Comparable"),
    ("java/lang/Enum", "kotlin/Enum"),
    ("java/lang/annotation/Annotation", "kotlin/Annotation"),
    ("java/lang/Boolean", "kotlin/Boolean"),
    ("java/lang/Byte", "kotlin/Byte"),
    ("java/lang/Character", "kotlin/Char"),
    ("java/lang/Short", "kotlin/Short"),
    ("java/lang/Integer", "kotlin/Int"),
    ("java/lang/Long", "kotlin/Long"),
    ("java/lang/Float", "kotlin/Float"),
    ("java/lang/Double", "kotlin/Double"),
    ("java/lang/Iterable", "kotlin/collections/(Mutable)Iterable"),
    ("java/util/Iterator", "kotlin/collections/(Mutable)Iterator"),
    ("java/util/ListIterator", "kotlin/collections/(Mutable)ListIterator"),
    ("java/util/Collection", "kotlin/collections/(Mutable)Collection"),
    ("java/util/List", "kotlin/collections/(Mutable)List"),
    ("java/util/Set", "kotlin/collections/(Mutable)Set"),
    ("java/util/Map", "kotlin/collections/(Mutable)Map"),
    ("java/util/Map$Entry", "kotlin/collections/(Mutable)Map.(Mutable)Entry"),
];

pub fn to_kotlin(java: &str) -> String {
    CLASSES
        .iter()
        .find(|(known, _)| *known == java)
        .map_or_else(|| java.replace('$', "."), |(_, kotlin)| (*kotlin).to_owned())
}

pub fn to_java(kotlin: &str) -> Option<&'static str> {
    let kotlin = kotlin.starts_with("kotlin/").then(|| kotlin.replace("Mutable", ""))?;
    CLASSES
        .iter()
        .find(|(_, known)| known.split("(Mutable)").flat_map(str::chars).eq(kotlin.chars()))
        .map(|(java, _)| *java)
}
