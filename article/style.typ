// The look of the article, the forms of its numbers, and the assertions beside its sentences.

/// The named values of values.py.
#let v = json(bytes(sys.inputs.values))

#let plain(it) = {
  if type(it) == str { it } else if it.has("text") { plain(it.text) } else if it.has("children") {
    it.children.map(plain).join("", default: "")
  } else if it.has("body") { plain(it.body) } else if it.func() == smartquote { "'" } else { " " }
}

/// A sentence that states a direction or a verdict. The build fails unless the condition holds.
#let given(condition, sentence) = {
  if sys.inputs.at("strict", default: "yes") == "yes" {
    assert(condition, message: "The results no longer bear out: " + plain(sentence))
  }
  [#metadata((sentence: plain(sentence), holds: condition))<assertion>#sentence]
}

/// A number with so many decimals, and with commas between its thousands.
#let num(x, decimals: 3, signed: false) = {
  let scaled = int(calc.round(calc.abs(x) * calc.pow(10, decimals)))
  let (whole, part) = (calc.quo(scaled, calc.pow(10, decimals)), calc.rem(scaled, calc.pow(10, decimals)))
  let digits = str(whole).rev().clusters().chunks(3).map(chunk => chunk.join()).join(",").rev()
  let sign = if scaled == 0 { "" } else if x < 0 { "−" } else if signed { "+" } else { "" }
  let fraction = if decimals == 0 { "" } else { "." + "0" * (decimals - str(part).len()) + str(part) }
  sign + digits + fraction
}
#let whole(x) = num(x, decimals: 0)
#let percent(x) = whole(100 * x) + "%"
/// An accuracy, in percent.
#let accuracy(x) = num(100 * x, decimals: 1)
/// A difference in accuracy, in percentage points.
#let points(x, decimals: 1) = num(100 * x, decimals: decimals, signed: true)
#let interval(it, form: points) = [#form(it.estimate) (#form(it.low)~to~#form(it.high))]
#let ratio(x) = num(x, decimals: 2)
#let listed(words) = if words.len() == 0 [none] else { words.join(", ", last: " and ") }

#let picture(name) = if sys.inputs.at("figures", default: "yes") == "yes" { image(name + ".pdf") }

/// A table with three rules, whose first columns are text.
#let ruled(header, rows, text-columns: 1, ..options) = {
  set text(size: 9pt, number-type: "lining")
  set par(justify: false)
  table(
    columns: header.len(),
    stroke: none,
    inset: (x: 5pt, y: 2.8pt),
    align: (x, _) => if x < text-columns { left } else { center },
    ..options,
    table.hline(stroke: 0.7pt),
    table.header(..header.map(strong)),
    table.hline(stroke: 0.4pt),
    ..rows.flatten(),
    table.hline(stroke: 0.7pt),
  )
}

#let article(title: none, subtitle: none, author: none, body) = {
  set document(title: title, author: author, date: none)
  set page(paper: "a4", margin: (x: (210mm - 6.3in) / 2, y: 22mm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.58em, spacing: 0.95em)
  set heading(numbering: "1")
  show heading: set text(size: 12pt)
  show heading: set block(above: 1.4em, below: 0.8em)
  set figure(placement: auto, gap: 0.6em)
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.caption: it => {
    set text(size: 9pt)
    let number = if it.numbering != none { strong[#it.supplement #context it.counter.display(). ] }
    block(width: 100%, align(left, number + it.body))
  }
  show raw: set text(size: 8.5pt)
  align(center, {
    text(size: 17pt, weight: "bold", title)
    parbreak()
    text(size: 12pt, subtitle)
    parbreak()
    author
  })
  body
}
