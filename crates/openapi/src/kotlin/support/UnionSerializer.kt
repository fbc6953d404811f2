import kotlinx.serialization.KSerializer
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.SerialDescriptor
import kotlinx.serialization.descriptors.StructureKind
import kotlinx.serialization.descriptors.elementNames
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonDecoder
import kotlinx.serialization.json.JsonElement
import kotlinx.serialization.json.JsonEncoder
import kotlinx.serialization.json.JsonNull
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.booleanOrNull
import kotlinx.serialization.json.contentOrNull
import kotlinx.serialization.serializer

/** Reads JSON as the variant that fits it best. The last variant takes any JSON, so a new subtype never throws. */
abstract class UnionSerializer<U : Any> : KSerializer<U> {
    protected abstract fun variants(): List<Variant<U, *>>

    /** [tags] are keys with the values that pick this variant. */
    protected inline fun <reified W : U, reified V : Any> variant(
        noinline wrap: (V) -> W,
        noinline unwrap: (W) -> V,
        vararg tags: Pair<String, Any>,
    ): Variant<U, *> = Variant<U, V>(serializer(), wrap, { (it as? W)?.let(unwrap) }, tags.groupBy({ it.first }, { it.second }))

    private val all by lazy { variants() }

    override val descriptor = JsonElement.serializer().descriptor

    override fun deserialize(decoder: Decoder): U {
        val element = (decoder as JsonDecoder).decodeJsonElement()
        // A new key must not make a known variant unknown.
        val json = if (decoder.json.configuration.ignoreUnknownKeys) decoder.json else Json(decoder.json) { ignoreUnknownKeys = true }
        val fitting = all.mapNotNull { variant -> variant.fit(element)?.let { it to variant } }
        return fitting.sortedByDescending { it.first }.firstNotNullOf { it.second.read(json, element) }
    }

    override fun serialize(
        encoder: Encoder,
        value: U,
    ) = (encoder as JsonEncoder).encodeJsonElement(all.firstNotNullOf { it.write(encoder.json, value) })

    class Variant<U : Any, V : Any>(
        private val serializer: KSerializer<V>,
        private val wrap: (V) -> U,
        private val unwrap: (U) -> V?,
        private val tags: Map<String, List<Any>>,
    ) {
        /** How well the JSON fits, or null if it cannot. One tag that matches counts for more than all the keys. */
        internal fun fit(element: JsonElement): Int? {
            val keys = (element as? JsonObject).orEmpty()
            val given = tags.keys.mapNotNull { key -> (keys[key] as? JsonPrimitive)?.contentOrNull?.let { key to it } }
            if (given.any { (key, value) -> tags.getValue(key).none { it.toString() == value } }) return null
            val ofShape = fit(serializer.descriptor, element)
            return if (given.isEmpty()) ofShape else given.size * TAG_WEIGHT + (ofShape ?: 0)
        }

        internal fun read(
            json: Json,
            element: JsonElement,
        ): U? =
            try {
                wrap(json.decodeFromJsonElement(serializer, element))
            } catch (_: IllegalArgumentException) {
                null
            }

        internal fun write(
            json: Json,
            union: U,
        ): JsonElement? {
            val element = json.encodeToJsonElement(serializer, unwrap(union) ?: return null)
            // The server needs the tag even if the class has no property for it, or leaves it out.
            val needed = tags.filter { (key, values) -> values.size == 1 || key !in serializer.descriptor.elementNames }
            return if (element is JsonObject) JsonObject(needed.mapValues { primitive(it.value.first()) } + element) else element
        }
    }
}

private const val TAG_WEIGHT = 10_000

private fun primitive(value: Any) =
    when (value) {
        is Boolean -> JsonPrimitive(value)
        is Number -> JsonPrimitive(value)
        else -> JsonPrimitive(value.toString())
    }

/** An object fits by the number of its keys that the class knows, and a list as its first item does. */
private fun fit(
    descriptor: SerialDescriptor,
    element: JsonElement,
): Int? {
    val kind = descriptor.kind
    return when {
        kind == JsonElement.serializer().descriptor.kind -> -1
        element is JsonNull -> 0.takeIf { descriptor.isNullable }
        element is JsonPrimitive -> 0.takeIf { kind is PrimitiveKind && isOfKind(element, kind) }
        element is JsonArray && kind != StructureKind.LIST -> null
        element is JsonArray -> if (element.isEmpty()) 0 else fit(descriptor.getElementDescriptor(0), element.first())
        kind == StructureKind.MAP -> 0
        kind != StructureKind.CLASS && kind != StructureKind.OBJECT -> null
        else -> descriptor.elementNames.count { it in element as JsonObject }.takeIf { it > 0 || (element as JsonObject).isEmpty() }
    }
}

private fun isOfKind(
    value: JsonPrimitive,
    kind: PrimitiveKind,
) = when {
    value.isString -> kind == PrimitiveKind.STRING
    value.booleanOrNull != null -> kind == PrimitiveKind.BOOLEAN
    else -> kind != PrimitiveKind.STRING && kind != PrimitiveKind.BOOLEAN
}
