import kotlinx.serialization.KSerializer
import kotlinx.serialization.Serializable
import kotlinx.serialization.builtins.nullable
import kotlinx.serialization.encoding.Decoder
import kotlinx.serialization.encoding.Encoder

/** A field of a PATCH. `Clearable(null)` is sent as null and clears the field, while a plain `null` leaves it out. */
@Serializable(with = ClearableSerializer::class)
data class Clearable<T : Any>(
    val value: T?,
)

class ClearableSerializer<T : Any>(
    private val inner: KSerializer<T>,
) : KSerializer<Clearable<T>> {
    override val descriptor get() = inner.descriptor

    override fun deserialize(decoder: Decoder) = Clearable(decoder.decodeSerializableValue(inner.nullable))

    override fun serialize(
        encoder: Encoder,
        value: Clearable<T>,
    ) = encoder.encodeSerializableValue(inner.nullable, value.value)
}
