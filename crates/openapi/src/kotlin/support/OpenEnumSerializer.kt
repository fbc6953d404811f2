import kotlinx.serialization.KSerializer
import kotlinx.serialization.descriptors.PrimitiveKind
import kotlinx.serialization.descriptors.PrimitiveSerialDescriptor
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder
import kotlinx.serialization.json.JsonDecoder
import kotlinx.serialization.json.JsonEncoder
import kotlinx.serialization.json.JsonPrimitive

/** An enum to which the server may add values. */
interface OpenEnum {
    /** The text or the number that stands for the entry in JSON. */
    val value: Any?
}

/** Reads a value that it does not know as [unknown], whatever the settings of `Json` are. */
abstract class OpenEnumSerializer<T : OpenEnum>(
    entries: List<T>,
    private val unknown: T,
) : KSerializer<T> {
    private val byValue = entries.associateBy { it.value.toString() }

    private val kind = if (unknown.value is String) PrimitiveKind.STRING else PrimitiveKind.LONG

    override val descriptor = PrimitiveSerialDescriptor("OpenEnum", kind)

    override fun deserialize(decoder: Decoder): T {
        val json = (decoder as JsonDecoder).decodeJsonElement()
        return byValue[(json as? JsonPrimitive)?.content] ?: unknown
    }

    override fun serialize(
        encoder: Encoder,
        value: T,
    ) {
        val sent = value.value
        (encoder as JsonEncoder).encodeJsonElement(if (sent is String) JsonPrimitive(sent) else JsonPrimitive(sent as Long?))
    }
}
