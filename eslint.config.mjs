import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["backends/html/pages/**/*.js"],
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    rules: {
      // The scripts of a page share their globals, which only tsc can follow.
      "no-undef": "off",
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "strict": ["error", "global"],
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) =>
          ({ property, message: "Text from a spec or a log must stay text." }))],
    },
  },
];
