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
    ): Variant<U, *> = Variant<U, V>(serializer(), wrap, { (it as? W)?.let(unwrap) }, tags)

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
        tags: Array<out Pair<String, Any>>,
    ) {
        private val tags = tags.groupBy({ it.first }, { it.second })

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
            if (element !is JsonObject) return element
            val missing = needed.filterKeys { (element[it] ?: JsonNull) is JsonNull }
            return JsonObject(element + missing.mapValues { primitive(it.value.first()) })
        }
    }
}

private const val TAG_WEIGHT = 1_000_000
private const val WRONG_KIND = -1000
private const val ANY_JSON = -500_000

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
): Int? =
    when {
        descriptor.kind == JsonElement.serializer().descriptor.kind -> ANY_JSON
        !canHold(descriptor, element) -> null
        element is JsonArray && element.isNotEmpty() -> fit(descriptor.getElementDescriptor(0), element.first())
        element is JsonObject && element.isNotEmpty() && descriptor.kind != StructureKind.MAP -> fitOfKeys(descriptor, element)
        else -> 0
    }

private fun fitOfKeys(
    descriptor: SerialDescriptor,
    element: JsonObject,
): Int? {
    val known = descriptor.elementNames.withIndex().filter { it.value in element }
    val right = known.count { canHold(descriptor.getElementDescriptor(it.index), element.getValue(it.value)) }
    return if (known.isEmpty()) null else right + (known.size - right) * WRONG_KIND
}

private fun canHold(
    descriptor: SerialDescriptor,
    element: JsonElement,
): Boolean {
    val kind = descriptor.kind
    return when {
        kind == JsonElement.serializer().descriptor.kind -> true
        element is JsonNull -> descriptor.isNullable
        element is JsonPrimitive -> kind is PrimitiveKind && isOfKind(element, kind)
        element is JsonArray -> kind == StructureKind.LIST
        else -> kind is StructureKind && kind != StructureKind.LIST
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
