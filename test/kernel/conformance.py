"""Jupyter's own checks of the messaging protocol. jupyter.real.test.ts runs them."""

import unittest

import jupyter_kernel_test

DISPLAY = 'import { display } from "harness-lab"; '


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "harness-lab"
    language_name = "typescript"
    file_extension = ".ts"
    code_hello_world = 'console.log("hello, world")'
    code_stderr = 'console.error("oh")'
    completion_samples = [{"text": "Math.hyp", "matches": {"hypot"}}]
    complete_code_samples = ["1", "const a = { b: 1 };"]
    incomplete_code_samples = ["function f() {", "[1,"]
    code_generate_error = 'throw new Error("no")'
    code_execute_result = [{"code": "await Promise.resolve(6 * 7)", "result": "42"}]
    code_display_data = [{"code": DISPLAY + 'display.html("<b>bold</b>")', "mime": "text/html"}]
    code_inspect_sample = "parseInt"
    code_clear_output = DISPLAY + "display.clear()"


if __name__ == "__main__":
    unittest.main()
