from memlite_hooks.app.web.page import with_code


def test_code_is_set_apart_and_all_else_stays_text():
    assert with_code("<b>run</b> `a<b`") == "&lt;b&gt;run&lt;/b&gt; <code>a&lt;b</code>"
