//! Each language's definitions and stack frames.

use crate::Project;

/// Expects `frame` to lead to a definition, as `name first-last`.
#[track_caller]
fn check(fixture: &str, frame: &str, expected: &str) {
    let hits = Project::new(fixture).index().rank(&format!("Boom\n{frame}")).hits;
    let found: Vec<String> = (hits.iter())
        .filter(|hit| hit.reasons.iter().any(|reason| reason.why == "its line is given"))
        .map(|hit| {
            let name = hit.definition.as_deref().unwrap_or("none");
            format!("{name} {}-{}", hit.lines.start(), hit.lines.end())
        })
        .collect();
    assert_eq!(found, [expected]);
}

#[test]
fn python() {
    let fixture = r#"== p/m.py
class A:
    """
def example():
    """
    @cached
    async def f(
        self,
    ):
# aside
        x = '"""'

    def g(self): pass"#;
    check(fixture, "File \"/tmp/p/m.py\", line 10, in f", "A.f 5-10");
    check(fixture, "./p/m.py:12: ValueError", "A.g 12-12");
    check(fixture, "p/m.py:3", "A 1-4");
}

#[test]
fn rust() {
    let fixture = "== src/a.rs
cfg_io! {
    impl<T: Fn() -> u8> Read for Pipe<T>
    where
        T: Send,
    {
        /// Reads.
        #[inline]
        pub(crate) const unsafe fn read(&self) {
            const N: u8 = 1;
        }
    }
}
macro_rules! select {
    () => {};
}";
    check(fixture, " --> src/a.rs:9:5", "Pipe.read 6-10");
    check(fixture, "thread 'main' panicked at src/a.rs:14:1:", "select 13-15");
}

#[test]
fn go() {
    let fixture = "== pkg/cart.go\ntype Cart struct {\n\tn int\n}\n
// Add adds.\nfunc (c *Cart[T]) Add(n int) {\n\tgo func() {\n\t}()\n}\n\nfunc New() {\n}";
    check(fixture, "\t/home/u/shop/pkg/cart.go:7 +0x1d", "Cart.Add 5-9");
    check(fixture, "cart.go:2:1: undefined", "Cart 1-3");
    check(fixture, "cart.go:12", "New 11-12");
}

#[test]
fn java() {
    let class = "public final class Cart<T> extends Base {
    private int n = size(1);
    /**
     * Adds.
     */
    @Override
    public <U> List<U> add(int a,
            int b)
        throws Oops
    {
        if (a) { run(b); }
    }
}";
    let fixture = format!(
        "== src/main/java/shop/Cart.java\n{class}\n== src/main/java/old/Cart.java\n{class}"
    );
    check(&fixture, "\tat shop.Cart.add(Cart.java:11)", "Cart.add 3-12");
    check(&fixture, "\tat app//shop.Cart.<init>(Cart.java:2)", "Cart 1-2");
}

#[test]
fn javascript_and_typescript() {
    let fixture = "== lib/a.ts
export default class Cart {
  static async add<T>(item: T): Promise<void> {
    if (item) {
    }
  }
}
export const total = async (cart: Cart) => {
  return 1;
};
Cart.prototype.clear = function () {
};
export function* items() {
}";
    check(fixture, "    at Cart.add (/app/node_modules/shop/lib/a.ts:3:5)", "Cart.add 2-5");
    check(fixture, "lib/a.ts(8,3): error TS2322", "total 7-9");
    check(fixture, "at file:///app/lib/a.ts:11:1", "Cart.clear 10-11");
    check(fixture, "lib/a.ts:13", "items 12-13");
}

#[test]
fn c_and_cpp() {
    let fixture = "== src/a.cc
#define TWICE(x) \\
  (2 * (x))
EXPORT(old)
int declared(void);
static struct node *
find(struct node *root)
{
#ifdef DEBUG
  trace(root);
#endif
out:
  return root;
}
namespace shop {
template <typename T>
class API Cart : public Base {
 public:
  int size() const { return 1; }
};
void Cart::add(int n) {
}
}
typedef struct {
  int n;
} Node;";
    check(fixture, "src/a.cc:2:3: note: expanded from macro", "none 1-5");
    check(fixture, "#0 0x4f5a in find /build/src/a.cc:12:3", "find 6-13");
    check(fixture, "/lib/src/./x/../a.cc:24", "Node 23-25");
    check(fixture, "src/a.cc(18): error C2065", "Cart.size 18-18");
    check(fixture, "#1 shop::Cart::add (n=1) at ../src/a.cc:21", "Cart.add 20-21");
}

#[test]
fn ruby_and_php() {
    let ruby = "== a.rb\nclass Cart\n  def self.add(n)\n    n\n  end\nend";
    check(ruby, "a.rb:3:in `add'", "Cart.add 2-4");
    let php = "== a.php\n<?php\nclass Cart\n{\n    public function add($n)\n    {\n    }\n}";
    check(php, "Error in /var/www/a.php on line 5", "Cart.add 4-6");
}

#[test]
fn a_doc_comment_may_stand_a_line_above_its_function() {
    let fixture = "== a.js
/** The file's own. */

function first() {}

/**
 * Of the second.
 */

function second() {}

// A remark.

function third() {}";
    check(fixture, "a.js:3", "first 3-3");
    check(fixture, "a.js:9", "second 5-9");
    check(fixture, "a.js:13", "third 13-13");
}
