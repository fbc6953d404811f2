import kotlinx.serialization.KSerializer
import kotlinx.serialization.descriptors.elementNames
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder
import kotlinx.serialization.json.JsonDecoder
import kotlinx.serialization.json.JsonEncoder
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.jsonObject

/** Keeps the keys that no property names in the map that is called [holder]. */
abstract class ExtraKeysSerializer<T>(
    private val holder: String,
) : KSerializer<T> {
    protected abstract fun generated(): KSerializer<T>

    override val descriptor get() = generated().descriptor

    private val named by lazy { descriptor.elementNames.toSet() - holder }

    override fun deserialize(decoder: Decoder): T {
        val all = (decoder as JsonDecoder).decodeJsonElement().jsonObject
        val nested = all.filterKeys { it in named } + (holder to JsonObject(all - named))
        return decoder.json.decodeFromJsonElement(generated(), JsonObject(nested))
    }

    override fun serialize(
        encoder: Encoder,
        value: T,
    ) {
        val nested = (encoder as JsonEncoder).json.encodeToJsonElement(generated(), value).jsonObject
        encoder.encodeJsonElement(JsonObject(nested - holder + (nested[holder]?.jsonObject.orEmpty() - named)))
    }
}
