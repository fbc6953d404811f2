use super::{fixture, open, shown, verdict};
use crate::api::library::{Library, diff, source};

fn shop() -> Library {
    open(fixture("shop.jar"))
}

#[test]
fn a_kotlin_class_shows_what_a_caller_can_use() {
    let expected = "import shop.Cart
open class Cart<T : Any> : Priced {
    constructor(owner: String?, limit: Int = ...)
    constructor(other: Cart<T>)
    val owner: String?
    val size: Int
    open val euros: Double
    open fun total(): Money
    fun add(item: T): String
    // needs @OptIn(shop.Preview::class)
    fun add(vararg items: T, onEach: suspend (index: Int, T) -> Unit = ...): Int
    inner class Line
    companion object Companion {
        fun String.toCart(): Cart<String>
    }
}";
    assert_eq!(shown(&shop(), "Cart"), expected);
}

#[test]
fn a_java_class_is_shown_as_kotlin_sees_it() {
    let expected = "import shop.legacy.Stock
open class Stock<T : Number!> : Shelving {
    constructor(shelves: Long, name: String!)
    open fun getName(): String?
    // deprecated (WARNING)
    static fun <K> count(keys: (Mutable)List<out K?>!, vararg labels: String!): (Mutable)Map<K!, IntArray!>!
    open inner class Bin
}";
    assert_eq!(shown(&shop(), "Stock"), expected);
}

#[test]
fn symbols_lead_to_their_declarations() {
    let pay = "import shop.pay\nsuspend inline fun <reified R> Priced.pay(crossinline receipt: () -> R): R? \
        where R : CharSequence, R : Comparable<R>";
    let to_cart = "import shop.Cart.Companion.toCart\nfun String.toCart(): Cart<String>";
    let total = "import shop.Cart\n// member of Cart\nopen fun total(): Money";
    let library = shop();
    for (symbols, expected) in [
        (&["pay", "shop.pay", "Priced.pay", "GiftCart.pay", " import shop.pay;"][..], pay),
        (&["toCart", "Cart.toCart", "Cart.Companion.toCart", "String.toCart"], to_cart),
        (&["GiftCart.total", "Basket.total", "Cart#total", "shop/Cart::total", "Cart<T>.total()"], total),
        (&["Line.item.total", "Size.SMALL.total"], ""),
        (&["cheapest.total"], "import shop.Priced\n// member of Priced\nabstract fun total(): Money"),
        (&["List.cheapest"], "import shop.cheapest\nval <T : Priced> List<T>.cheapest: T?"),
        (&["Basket"], "import shop.Basket\ntypealias Basket = Cart<String>"),
        (&["shop.Cart$Line.item"], "import shop.Cart.Line\n// member of Line\nval item: T"),
        (
            &["Shelf"],
            "import shop.Shelf\n@Composable fun Shelf(content: (@Composable Cart<*>.() -> Unit)? = ...): Unit",
        ),
        (
            &["Drone.fly"],
            "import shop.Drone\n// member of Drone\n// needs @OptIn(shop.Preview::class)\nfun fly(): Unit",
        ),
        (&["Stock.name"], "import shop.legacy.Stock\n// member of Stock\nopen fun getName(): String?"),
        (&["Stock.UNIT"], "import shop.legacy.Stock.UNIT\nstatic val UNIT: String"),
        (&["Bin.<init>", "Bin.Bin"], "import shop.legacy.Stock.Bin\n// member of Bin\nconstructor(amount: T!)"),
        (
            &["Priced.euros"],
            "import shop.Priced\n// member of Priced\n\
            // deprecated (WARNING): Cents are exact; replace with `cents / 100.0`\nabstract val euros: Double",
        ),
        (
            &["charge"],
            "import shop.charge\n// deprecated (ERROR): Pay instead; replace with `pay(amount)` (import shop.pay)\n\
            fun charge(amount: Int, notes: List<String>): Unit",
        ),
        (&["Cart.audit", "Cart.empty", "Ledger", "Page", "Stock.restock", "Shelving", "Money.pay", "other.Cart"], ""),
    ] {
        for symbol in symbols {
            assert_eq!(shown(&library, symbol), expected, "{symbol}");
        }
    }
    assert_eq!(library.warnings(), [""; 0]);
    assert!(library.find(" () ").unwrap_err().to_string().contains("is not a symbol"));
}

#[test]
fn imports_are_judged_as_a_compiler_would() {
    let library = shop();
    for (expected, imports) in [
        ("usable", "shop.Cart shop.Cart.Line shop.pay shop.cheapest shop.Basket shop.refund shop.`Cart` shop.*"),
        ("usable", "shop.Size.SMALL shop.Size.* shop.Size.entries shop.Till.OPENS shop.Till.total shop.Basket.Line"),
        ("usable", "shop.Cart.Companion shop.Cart.Companion.toCart shop.legacy.Stock.count shop.legacy.Stock.UNIT"),
        ("usable", "shop.Checkout shop.Checkout.getCheapest shop.ShopKt.* shop.Cart.parse shop.Till.INSTANCE"),
        ("error", "shop.charge shop.Trolley shop.Size.HUGE"),
        ("not usable", "shop.Ledger shop.Ledger.Page shop.legacy.Shelving"),
        ("no such member", "shop.Cart.add shop.Cart.toCart shop.Size.LARGE shop.Checkout.nothing"),
        ("missing", "shop.Wagon shop.Wagon.Wheel shop.Wagon.* shop.toCart shop.Cart.Wheel.Spoke"),
        ("unknown", "other.Cart shop.other.Cart shop.other.* Cart"),
    ] {
        for import in imports.split(' ') {
            assert_eq!(verdict(&library, import), expected, "{import}");
        }
    }
}

#[test]
fn a_miss_has_the_nearest_usable_names() {
    let library = shop();
    for (typed, meant) in [
        ("Baskte", "shop.Basket"),
        ("store.Cart", "shop.Cart"),
        ("GiftCart.totl", "shop.Cart.total"),
        ("Cart.pai", "shop.pay"),
        ("Carte.total", "shop.Cart.total"),
    ] {
        assert_eq!(library.nearest(typed).first().map(String::as_str), Some(meant), "{typed}");
    }
    assert_eq!(library.nearest("Ledgr"), [""; 0]);
}

#[test]
fn source_is_cut_to_the_one_declaration() {
    let library = shop();
    let text = |symbol, overload: usize| {
        let text = source(&fixture("shop-sources.jar"), &library.find(symbol).unwrap()[overload]).unwrap().unwrap();
        text.split_once('\n').unwrap().1.to_owned()
    };
    assert_eq!(
        text("Cart.add", 0),
        "/** Adds one item. A `}` here closes nothing. */\nfun add(item: T): String {\n    \
        return \"added ${listOf(item).map { \"}\" }}\"\n}"
    );
    assert!(text("Cart.add", 1).starts_with("@Preview\nfun add(\n") && text("Cart.add", 1).ends_with("= items.size"));
    assert_eq!(text("Cart.size", 0), "var size: Int = limit\n    private set");
    assert_eq!(text("Cart.owner", 0), "val owner: String?,");
    assert!(text("Cart.constructor", 0).ends_with("limit: Int = 10,\n)"));
    assert_eq!(text("Cart.constructor", 1), "constructor(other: Cart<T>) : this(other.owner)");
    assert!(text("pay", 0).ends_with("=\n    null"));
    assert_eq!(text("refund", 0), "fun refund(amount: Money) {}");
    assert!(text("Stock.count", 0).starts_with("/** Counts by label. */\n@Deprecated\npublic static"));
    let cart = &library.find("Cart").unwrap()[0];
    assert!(source(&fixture("shop-sources.jar"), cart).unwrap().unwrap().starts_with("// Shop.kt:23\n/** Holds"));
    assert_eq!(source(&fixture("post-v1.jar"), cart).unwrap(), None);
}

#[test]
fn a_difference_lists_what_callers_will_notice() {
    let (old, new) = (open(fixture("post-v1.jar")), open(fixture("post-v2.jar")));
    let expected = "removed post.Courier.ring
  - fun ring(): Unit
changed post.Courier.eta
  - val eta: Int?
  + val eta: Int
changed post.Courier.send
  - fun send(parcel: String): Unit
  + // deprecated (WARNING): Post it; replace with `post(parcel)`
  + fun send(parcel: String): Unit
added post.Locker
  + class Locker
1 removed, 2 changed, 1 added";
    assert_eq!(diff(&old, &new, None).unwrap().to_string(), expected);
    assert_eq!(diff(&old, &new, Some("Courier.wave")).unwrap().to_string(), "0 removed, 0 changed, 0 added");
    assert_eq!(diff(&old, &new, Some("Pigeon")).unwrap_err().to_string(), "neither version has `Pigeon`");
}
