// Every number of ours is a value of values.py. Every sentence that states a direction or a verdict
// is `given` a condition on those values, without which the build fails.
#import "style.typ": *

#let methods = ("fourier", "relu")
#let (synthetic, real) = (v.sets.slice(0, 4), v.sets.slice(4))
#let cells(table) = v.sets.map(name => methods.map(m => table.at(name).at(m))).flatten()
#let gaps = v.sets.map(name => v.runs.at(name).gap)
#let count(rows, key) = rows.filter(row => row.at(key)).len()
#let judged(verdict) = v.sets.filter(name => v.accuracy.at(name).verdict == verdict)
#let stage(name, change) = v.explain.at(name).at(change)
#let (before, after) = (stage("covtype", "protocol"), stage("covtype", "preconditioned"))
#let change(it) = (estimate: it.change, low: it.change_low, high: it.change_high)
/// The interval holds zero, and the gap has changed beyond the noise, to less than half of its size.
#let closes(it) = it.low < 0 and it.high > 0 and it.change_low * it.change_high > 0 and calc.abs(it.gap) < calc.abs(it.change)
#let widest = calc.max(..v.sets.map(name => calc.abs(stage(name, "all together").gap)))
#let size(x) = num(calc.abs(100 * x), decimals: 1)
#let decades(x) = num(x, decimals: 1, signed: true)
#let span(values, form) = [#form(calc.min(..values)) to~#form(calc.max(..values))]

#show: article.with(
  title: "Random ReLU features, replicated",
  subtitle: [What holds of _Random ReLU Features: Universality, Approximation, and Composition_,\
    and why its two methods differ],
  author: "The randfeat developers",
)

#pad(x: 8mm)[
  #set text(size: 9.8pt)
  *Abstract.* Sun, Gilbert and Tewari proposed random ReLU features, proved that they are universal,
  and compared them with random Fourier features on seven data sets. We repeat their whole
  experiment, its search included, under several seeds.
  #given(count(cells(v.runs), "within") >= 13 and count(gaps, "within") == 7)[Their accuracies
    replicate: #count(cells(v.runs), "within") of their 14 values, and all 7 gaps between the methods,
    lie where a run of ours would fall.]
  #given(v.verdicts.slice(1, 3) == ("holds", "holds"))[As they report, ReLU features are faster and,
    on the axis of their figure, less sensitive to the bandwidth.]
  #given(v.verdicts.at(3) == "does not hold")[The cause that they give for the speed, ReLU's zeros,
    does not hold.]
  #given(v.verdicts.at(0) == "undecided" and judged("holds").len() == 4)[Their ranking of the methods
    holds on four sets, and on three we cannot decide it.]
  #given(("adult", "covtype").all(name => closes(stage(name, "preconditioned"))))[What is new is that the gaps on
    adult and covtype come mostly from the optimiser: one preconditioner for gradient descent leaves no
    clear gap on either.] On covtype it takes the gap from
  #points(before.gap) to #interval(after) percentage points.
  #given(widest < 0.01)[When the synthetic sets also get more features and no bound on the weights, and MNIST one
    scale for its pixels, no set has a mean gap of
    more than #size(widest) points.]
  We also compare other feature maps, check the theorems against controls, and correct a formula.
]

#figure(picture("overview"), placement: none, kind: "overview", supplement: none, numbering: none, caption: [
  Random ReLU features of one variable, and a sum of them fitted to a curve. On the right, the two
  methods on covtype, with a dash for each repeat (@why).
])

= The method

A random feature model is a network with one hidden layer whose inner weights are drawn once and
never trained. Only the outer weights are fitted, so training is a convex problem, and as the number
$N$ of features grows the model tends to a kernel machine. Rahimi and Recht made the idea popular with
cosines, whose kernel is the Gaussian one. Sun, Gilbert and Tewari asked what happens with the
activation that neural networks actually use. For inputs $x$ with $d$ columns and a bandwidth
$gamma$, the two kinds of feature are

$ phi_"ReLU" (x) = max(0, w dot x + b \/ sqrt(gamma)), quad quad phi_"Fourier" (x) = cos(sqrt(gamma) thin w dot x + b). $

For ReLU, $(w, b)$ is uniform on the unit sphere in $d + 1$ dimensions. For Fourier, $w$ is standard
normal and $b$ is a uniform phase. The paper proves that sums of such ramps can approximate any
continuous function, bounds the number that it takes, extends the bound to deeper networks, and gives
a learning rate. Its experiment then argues that the ramps are a practical match for the cosines.

That experiment has four synthetic sets in the plane (@sets), with $N = 20$, and three real ones, with
$N = "2,000"$: adult, MNIST and covtype. The outer weights are trained by plain stochastic gradient
descent (SGD) within a ball, on the hinge loss for two classes and the logistic loss for more. A
cross-validated grid search, the _screen_, picks a bandwidth and a learning rate.
We call such a pair a _cell_. Trials with new features at the best cell then give the accuracies of
Table 1 and the times of Table 2.

We wrote the experiment anew, on TensorFlow as the authors did, and as one Snakemake workflow from the
publishers' files to the tables. A _run_ is all of it under one master seed: #whole(v.fits) fits in the
screen, and ten trials of each method on each set. We replicate the paper's first version. Differences
in accuracy are in percentage points, ReLU less Fourier, and every interval has 95% confidence.

= What the paper leaves unstated <unstated>

The paper's section on experiments is short, and omits most settings. The authors did publish their
code and its stored results, which is what made a close replication possible. We took the missing
settings from there as facts, and wrote our own code. Where the paper and the code disagree, the table
below says which we follow.

#align(center, ruled(
  ("Setting", "The paper", "The authors' runs", "Here"),
  (
    ([Training], [Plain SGD], [5 epochs in batches of 200, from random signs], [The same]),
    ([Scaling], [Not stated], [Each column standardised], [The same]),
    ([The screen], [A grid, 5 folds], [On 5,000 or 30,000 rows, with new features for every cell], [One draw a fold]),
    ([ReLU's bias], [$b \/ gamma$], [$b \/ sqrt(gamma)$], [The code's]),
    ([Constraint], [On the 2-norm], [On each output's largest weight], [The paper's]),
    ([checkboard], [$2 times 2$ cells], [$2 times 2$ as published, $4 times 4$ earlier], [$4 times 4$]),
    ([adult], [Not stated], [105 columns, one of them always zero], [104 columns]),
  ),
  text-columns: 4,
))

Two of these choices matter. The form of the bias changes no model, since it only renames the
bandwidths, but it changes how wide ReLU's good range looks (@claims). And checkboard's $4 times 4$
cells are our inference, which the authors have not confirmed. The paper draws $2 times 2$ cells, and so
does the published generator; an earlier revision made $4 times 4$.
#let easy = v.ablations.at("checkboard 2 × 2").checkboard
#given(methods.all(m => easy.at(m) > v.table1.checkboard.at(m).paper + 0.2 and v.table1.checkboard.at(m).agrees))[
  Only the larger board fits the printed accuracies: on the smaller one we get #num(easy.fourier) and
  #num(easy.relu), where the paper has #num(v.table1.checkboard.fourier.paper) and
  #num(v.table1.checkboard.relu.paper).]

That row of Table 1 also deserves a warning.
#given(v.checkboard_gamma >= 2)[On checkboard the screen drives ReLU to a very large bandwidth: the
  median choice of our runs multiplies the bias by #ratio(calc.pow(10, -v.checkboard_gamma / 2)).]
Every ramp then starts close to the origin, so the model sees little but a point's angle, and can learn
little but which directions hold more of one colour.

= Does the experiment replicate?

#let cell(mean, deviation) = num(mean) + "(" + num(deviation) + ")"
#figure(
  ruled(
    ("", "Fourier: the paper", "our run", "any run", "ReLU: the paper", "our run", "any run"),
    v.sets.map(name => (name, ..methods.map(m => {
      let (one, all) = (v.table1.at(name).at(m), v.runs.at(name).at(m))
      (cell(one.paper, one.paper_deviation), cell(one.mean, one.deviation), [#num(all.low) to #num(all.high)])
    }))),
  ),
  caption: [Test accuracy, beside the paper's Table 1. The paper and our first run give the
    mean(standard deviation) of their trials. "Any run" is the prediction interval of a run's mean, from
    #v.runs.sine.gap.runs whole runs on a synthetic set and #v.runs.adult.gap.runs on a real one.],
) <accuracy>

@accuracy sets our first run beside the paper's. An obvious test is whether each mean lies within one
point plus two of the paper's standard deviations.
#given(count(cells(v.table1), "agrees") == 13 and not v.table1.covtype.fourier.agrees)[By that rule
  all cells agree but one, Fourier features on covtype.]
#given(v.rate.covtype.fourier > v.their_cell.covtype.fourier.at(1))[There a near tie in our screen went to a
  larger learning rate than the authors'.] A trial takes many more steps than a fold of the screen, and
over those steps the larger rate's noise probably costs accuracy.
#given(cells(v.at_their_cells).all(it => it.agrees))[At the authors' own cells all 14 agree], with
#num(v.at_their_cells.covtype.fourier.mean) in that one. We kept our screen's choice, since to overrule
it would be to choose by test accuracy.

That rule catches a broken run, but little else.
#given(count(cells(v.swapped), "agrees") > 7)[With our two columns swapped, most cells would still
  agree: #count(cells(v.swapped), "agrees") of 14.]
It also ignores the luck of the search, which the miss on covtype shows to be large. So we repeated the
whole pipeline under other master seeds, and asked whether each printed value could be the result of
one more such run (@seeds).
#given(count(cells(v.runs), "within") == 13 and count(gaps, "within") == 7)[Of the 14 values, 13 lie within
  the prediction interval, and so do all 7 gaps.]
Chance alone would make one in twenty miss.
#given(v.runs.mnist.fourier.paper < v.runs.mnist.fourier.low)[The exception is Fourier features on
  MNIST, where we are #size(v.runs.mnist.fourier.mean - v.runs.mnist.fourier.paper) points above the
  paper], and our runs hardly differ from each other.
#given(count(cells(v.runs), "swapped") < count(cells(v.swapped), "agrees") and count(gaps, "swapped") <= 1)[This
  test is sharper: with the columns swapped it would accept #count(cells(v.runs), "swapped") values and
  #count(gaps, "swapped") gap.]
It is still no precise one. The intervals of the 14 values are
#span(cells(v.runs).map(it => it.high - it.low), size) points wide, so a single run, the paper's or
ours, says little about strips or checkboard.
#given(v.checkboard_best < v.table1.checkboard.relu.paper)[And on checkboard no run of ours reaches the paper's value
  for ReLU]: the best has #num(v.checkboard_best), and one poor run widens the interval enough to hold it.

#figure(picture("figure1_vs_paper"), caption: [The paper's Figure 1: cross-validated accuracy at each
  bandwidth's best learning rate. The lines are ours, and the markers are the authors' stored results.]) <curves>

#figure(picture("sets"), caption: [The four synthetic sets, as in the paper's Figure 2 but for
  checkboard's inferred cells.]) <sets>

#figure(picture("seeds"), caption: [The paper's Table 1 against whole runs, each with its own seed and
  search. The vertical line is the paper's value. The two rows have different scales.]) <seeds>

#given(v.curve_distance.max < 0.05)[The screens are close too] (@curves). Our curves lie
#size(v.curve_distance.mean) points from the authors' on average, and #size(v.curve_distance.max) in the
worst panel. Some distance is to be expected, since they drew new features for each learning rate and
kept the best, which also keeps the luckiest draw. Seconds depend on the machine, so @times is to be
compared by its ratios.
#given(v.sets.all(name => v.seconds.at(name).relu < v.seconds.at(name).fourier))[As in the paper, ReLU's
  mean time is the shorter on every set.]

#figure(
  ruled(
    ("", "The paper: Fourier", "ReLU", "ratio", "Ours: Fourier", "ReLU", "ratio", "ratio in short fits"),
    v.sets.map(name => (
      name,
      ..(v.their_seconds, v.seconds).map(all => all.at(name)).map(it => (num(it.fourier), num(it.relu), ratio(it.relu / it.fourier))),
      interval(v.speed.at(name).training, form: num),
    )),
  ),
  caption: [Seconds of training, beside the paper's Table 2. The last column is from many short fits
    in random order, on which claim 3 is judged.],
) <times>

= The four claims <claims>

The paper draws four conclusions from its experiment. For each we state a rule under which it could
fail. A claim holds if our interval lies wholly where the claim puts it, does not hold if it lies wholly
elsewhere, and is otherwise undecided.

*Claim 1: ReLU is better on adult and MNIST, similar on sine, square and checkboard, and worse on
strips and covtype.* The paper does not define these words. We call a gap similar if it is within the sum
of the paper's two printed deviations, and better or worse if it is beyond. The rule was chosen so
that the paper's own means bear out its seven words. We apply it to the mean gap over whole runs (@ranking).
#given(judged("holds") == ("square", "checkboard", "mnist", "covtype") and judged("undecided").len() == 3)[The
  claim holds on square, checkboard, MNIST and covtype, and is undecided on the other three sets.]
#given(v.accuracy.adult.low > 0 and v.accuracy.strips.high < 0)[On adult and strips the direction is the
  paper's], and only the size of the gap is in doubt.
#given(v.accuracy.sine.high < 0 and v.accuracy.square.high < 0)[On sine and square, "similar" hides a
  real deficit of ReLU's.]

#figure(
  ruled(
    ("", "The paper: ReLU is", "Similar within", "Our gap", "Verdict"),
    v.sets.map(name => (name, v.accuracy.at(name)))
      .map(((name, it)) => (name, it.word, [±#size(it.margin)], interval(it), it.verdict)),
  ),
  caption: [Claim 1, in points. The intervals are over whole runs, so they cover the search.],
) <ranking>

*Claim 2: Fourier features are more sensitive to the bandwidth.* We count the decades of $gamma$ in
@curves that score within two points of a method's best.
#given(v.verdicts.at(1) == "holds")[The claim holds on average: over the seven sets, ReLU's range is wider by
  #interval(v.decades.figure_1, form: decades) decades.]
Set by set, the folds of our first run's screen decide it on #listed(v.wider_range) alone.
All this is on the figure's axis, where $gamma$ stretches $x$ by the same factor for both methods, and we
think that this is the fair one. The paper's equation 3 divides the bias by $gamma$ and not by its root,
which would halve ReLU's decades and leave Fourier's alone.
#given(v.decades.equation_3.low < 0 and v.decades.equation_3.high > 0)[On that axis the difference is
  #interval(v.decades.equation_3, form: decades), and the claim would be undecided.]
Much of ReLU's range is a plateau: once the bias is negligible, a larger bandwidth changes nothing.

*Claim 3: ReLU always trains and predicts faster.* Ten trials cannot resolve a small lead, so we timed
many short fits in random order.
#given(v.verdicts.at(2) == "holds")[The claim holds on every set.]
ReLU takes #span(v.sets.map(name => v.speed.at(name).training.estimate), ratio) of Fourier's time to
train, and #span(v.sets.map(name => v.speed.at(name).prediction.estimate), ratio) to predict. The two
programs differ only in their activation, so this is the price of a cosine on our processor.

*Claim 4: that is mainly because half of ReLU's features are zero.* We raised ReLU's biases until no
feature was zero, and timed the same code again. If the zeros were the main cause, it would lose more
than half of its lead.
#given(v.verdicts.at(3) == "does not hold")[The claim does not hold]: without zeros, training takes
#span(v.sets.map(name => v.speed.at(name).no_zeros.estimate), ratio) times as long as with them. A dense
matrix product, which the authors' code and ours both use, multiplies a zero like any other number.
Could a program that skips the zeros do better? We gave the faster of SciPy's and TensorFlow's sparse
products the kindest case, with the features converted once for all epochs.
#let at(zeros) = real.map(name => v.sparse.at(name).at(zeros))
#given(at("0.5").all(it => it.low > 1))[At ReLU's own share of zeros it is slower on every real set], and takes
#span(at("0.5").map(it => it.estimate), ratio) times as long as the dense fit.
With only one feature in a thousand left, it takes #span(at("0.999").map(it => it.estimate), ratio) times as long.

= Why the methods differ <why>

Both kinds of feature are universal, so why should their accuracies differ, and in both
directions? The paper does not ask. Our hypothesis concerns the optimiser. SGD on a linear model moves along
each eigenvector of the features' second moments $Sigma$ at a speed in proportion to its eigenvalue, and
the largest eigenvalue limits the learning rate. In five epochs, directions with far smaller eigenvalues
are hardly trained at all. Ramps resemble each other much more than cosines do, so their spectrum should
fall faster.

#figure(picture("spectra"), caption: [The eigenvalues of the features' second moments, at the cells of our
  first run.]) <spectra>

#let steeper(name) = v.middle_share.at(name).fourier / v.middle_share.at(name).relu
#given((..synthetic, "covtype").all(name => steeper(name) > 10))[On the synthetic sets and on covtype it
  does] (@spectra): halfway down covtype's spectrum, ReLU's share of the trace is
#whole(steeper("covtype")) times smaller than Fourier's.
#given(steeper("adult") < 10 and steeper("mnist") < 10)[On adult and MNIST, where ReLU leads, the two spectra
  are much more alike.]

If conditioning is the cause, a preconditioner should remove the gap and leave the features as they are.
Ma and Belkin use the idea for kernel machines. We step along $P g$ in place of the gradient $g$, with

$ P = c thin (Sigma + lambda I)^(-1), quad quad lambda = 10^(-6) tr Sigma, quad quad tr P Sigma = tr Sigma. $

$Sigma$ is taken from 10,000 training rows, and the last condition fixes $c$ so that the learning rates keep
their scale. The draws, the batches, the epochs, the start and the constraint stay the same. We then
changed one thing at a time, on all training rows, and finally all together (@stages). Each repeat has its
own seed, its own screen and one trial; there are #before.repeats on a real set and
#stage("sine", "protocol").repeats on a synthetic one.

#figure(picture("explain"), caption: [The gap under each change to the protocol. "All together" is the
  preconditioner with $N = "1,000"$ and no constraint on the synthetic sets, and with one scale for all
  pixels on MNIST. On adult and covtype it is the preconditioner alone. The panels have different scales.]) <stages>

#given(real.all(name => closes(stage(name, "preconditioned"))))[*On the real sets the preconditioner removes most of each gap.*]
#given(closes(after) and after.relu > before.fourier and after.fourier > before.fourier)[On covtype it lifts both
  methods, ReLU the more], from #num(before.fourier) and #num(before.relu) to #num(after.fourier) and
#num(after.relu). The gap changes by #interval(change(after)) points, and what remains is #interval(after).
#let (adult, mnist) = ("adult", "mnist").map(name => stage(name, "preconditioned"))
#given(closes(adult) and closes(mnist))[ReLU's leads go the same way], from
#points(stage("adult", "protocol").gap) to #interval(adult) on adult, and from
#points(stage("mnist", "protocol").gap) to #interval(mnist) on MNIST.
#given(("adult", "mnist").all(name => {
  let (old, new) = (stage(name, "protocol"), stage(name, "preconditioned"))
  new.fourier - old.fourier > 5 * calc.abs(new.relu - old.relu)
}))[There it is Fourier that gains, while ReLU stays where it was.]
#let edge = v.on_an_edge.preconditioned
#given(edge.mnist.fourier == 1 and edge.adult.relu == 1)[In every repeat, though, the grid's edge bound Fourier on MNIST and
  ReLU on adult], so the sign of what remains is open.
Nor has preconditioned SGD converged, so we do not claim that MNIST's gap is due to the optimiser.
The spectra of @spectra would not have foretold Fourier's gain, since they are those of the bandwidths that suit
plain SGD, and a preconditioned screen is free to choose others. The price is time: a preconditioned fit
takes #span(real.map(name => stage(name, "preconditioned").time_ratio), x => num(x, decimals: 1)) times as long.

MNIST's gap has a second remedy. Standardising each pixel magnifies the border pixels, which are nearly
always blank.
#let scaled = stage("mnist", "one scale")
#given(closes(scaled) and scaled.fourier > mnist.fourier and scaled.relu > mnist.relu)[Dividing all pixels by
  one number also closes the gap, and helps both methods more], to #num(scaled.fourier) and #num(scaled.relu).

#let wide(name) = stage(name, "N = 1000")
#given(("strips", "checkboard").all(name => wide(name).fourier > 0.98 and wide(name).relu < 0.8))[*Under plain SGD, more
  features can help Fourier and hardly help ReLU.*] This is what conditioning predicts, since further
ramps mostly add directions with small eigenvalues.
#given(("strips", "checkboard").all(name => wide(name).change_high < 0))[With $N = "1,000"$ in place of 20, the gap
  widens on strips and checkboard], to #interval(wide("strips")) and #interval(wide("checkboard")) points.
#let narrow = stage("covtype", "N = 500")
#given(closes(narrow) and narrow.fourier < before.fourier - 0.03)[On covtype with $N = 500$ it vanishes, because
  Fourier falls to ReLU's level.]
So the paper's "similar" on checkboard is a fact about $N = 20$, at which neither method can draw the board.

*The synthetic sets need several changes at once.*
#given(synthetic.all(name => stage(name, "preconditioned").change_low < 0 and stage(name, "preconditioned").change_high > 0))[At
  $N = 20$ the preconditioner's effect on the gap is lost in the noise of the draws.]
#given(synthetic.all(name => stage(name, "all together").relu > 0.98 and stage(name, "all together").fourier > 0.98))[With
  a thousand features, the preconditioner and no constraint, both methods all but solve all four sets], and the
gaps are #span(synthetic.map(name => stage(name, "all together").gap), points) points.
#given(("strips", "checkboard").all(name => stage(name, "all together").high < 0))[A small deficit of ReLU's
  remains on strips and checkboard.]
We did not try the preconditioner and the constraint apart at that size, so the two share the credit.

= Other feature maps

The paper's protocol mixes two questions: how good the features are, and how well SGD fits them. To ask
only the first, we solve ridge regression exactly, on ten disjoint blocks of each set with about 1,500
training rows each, at $N = 32$ and $128$. Each map is drawn three times a block and tuned anew each
time, so the intervals cover the tuning. We fixed one question beforehand: the difference from Fourier
features, averaged over both sizes and all seven sets, with a margin of #size(v.margin) points within
which two maps count as equivalent. Intervals of this kind speak of these sets, as in Agarwal and others.

#figure(picture("comparison"), caption: [Five maps against random Fourier features, under exact ridge
  regression with few features. A diamond is as wide as its interval, and a hundredth on the axis is a point.]) <maps>

#given(v.maps.relu.verdict == "worse")[With so few features ReLU is worse than Fourier],
by #interval(v.maps.relu) points (@maps).
#given(v.maps_by_set.relu.mnist.high < 0 and v.maps_by_set.relu.adult.high < 0)[It is behind even on
  MNIST and adult], where the paper's protocol puts it ahead. Other studies of ours, each with one search, rank them otherwise again.
#given(real.all(name => v.sweep.at(name).relu > v.sweep.at(name).fourier))[Under the paper's SGD at $N = 100$, ReLU's mean
  is the higher on all three real sets.]
#given(v.tuned.covtype.relu > v.tuned.covtype.fourier)[With a converged solver and features selected from a pool, it
  is the higher on covtype], #num(v.tuned.covtype.relu) against #num(v.tuned.covtype.fourier).
So a ranking of feature maps holds only for a solver, a size and a scaling.

#given(v.maps.nystroem.verdict == "better")[Nystroem's method, which takes its features from the data, is
  better than Fourier], by #interval(v.maps.nystroem), and
#given(v.maps.sobol.verdict == "equivalent")[quasi-random frequencies from a Sobol sequence are
  equivalent to it.]

Two refinements are known to estimate the Gaussian kernel with less variance: pairs of a cosine and a
sine (Sutherland and Schneider), and such pairs with orthogonal frequencies (Yu and others).
#let errors = v.kernel_error.at("128").mnist
#given(errors.orthogonal < errors.fourier and errors.cosine_sine < errors.fourier)[On MNIST at $N = 128$ both do
  lower the kernel's relative error, from #num(errors.fourier) to #num(errors.cosine_sine) and
  #num(errors.orthogonal).]
#given(v.maps.orthogonal.verdict == "worse" and v.maps.cosine_sine.verdict == "worse")[Yet over all sets and both
  sizes, both are less accurate], by #interval(v.maps.cosine_sine) and #interval(v.maps.orthogonal) points.
#given(("orthogonal", "cosine_sine").all(m => v.maps_by_set.at(m).mnist.estimate < 3.5 * v.maps.at(m).estimate))[Most of
  that loss is on MNIST.]
A pair spends two features on one direction, which is the likely cause. A better estimate
of the kernel need not be a better classifier.
We claim nothing of other sets. Demšar recommends Wilcoxon's test for that, and with seven sets and five
comparisons it cannot reach significance.

= The theorems

A run cannot prove a theorem, but it can catch a wrong constant, if the bound is near enough to bite.
We built each construction on seeded examples, and gave each check a control that should breach it.

#given(v.universality.relu < 0.05 and v.universality.linear > 0.5)[The features are as universal as
  promised: with about a thousand nodes the largest error on two test functions falls to
  #num(v.universality.relu) on average, while linear features stay at #ratio(v.universality.linear).]
Theorem 7 bounds the error of a network sampled from a signed measure. On evenly spread inputs even the
zero network meets that bound, so we crowd the inputs and the nodes around one direction.
#let seven = v.checks.at("Theorem 7: error")
#given(seven.network < 1 and seven.control > 1)[There the sampled network uses #percent(seven.network) of
  the bound at worst, and the zero network breaches it at every size] (@theorems).
Theorem 9 extends this to compositions.
#let nine = v.checks.pairs().filter(((name, _)) => "9" in name).map(((_, it)) => it)
#given(nine.all(it => it.network < 1 and it.control > 1))[Its bounds on the error, on the mass of the
  good set and on the weight matrices all hold, and a network with far too narrow a first layer breaches
  all three.]
Its bounds on single weights hold by construction, so we do not
count those as checks.

#figure(picture("theorems"), caption: [Left: each measured quantity as a share of what its theorem
  allows, for the theorem's network at its worst and for the control. The axis is logarithmic beyond 1. Middle and right: depth
  separation in four dimensions, with a dot for each of three trials.]) <theorems>

Proposition 10 says that some compositions are out of reach of shallow networks with bounded weights.
Its own function needs a high dimension, so we follow the experiment that the authors added in a later
version of their paper (Sun, Gilbert and Tewari, 2019). Its design and its two targets in four dimensions
are theirs: Daniely's function of an inner product, and a radial one after Eldan and Shamir.
#given(v.depth.values().all(it => it.two_layers < it.one_layer and it.two_layers < it.random_features))[On both,
  two trained hidden layers end with a lower mean error than one, or than random features, with as many
  weights.]
#given(v.depth.daniely.least_squares < v.depth.daniely.one_layer / 2)[But on Daniely's target random
  features do far better when least squares may give them enormous outer weights], which fits the
proposition's bound on the weights.
#given(v.depth.radial.least_squares > v.depth.radial.random_features)[On the radial target least squares does not help.]
Theorem 11's learning rate must
cover the hardest problem, and ours is easy:
#given(v.risk_share < 0.05)[the excess risk stays far below its bound], which illustrates the theorem and
does not test it.

= Errata

None of these touches the paper's qualitative conclusions, and its proofs supply most of the mends. One
matters to anyone who uses the formula. Theorem 11's number of features does not depend on the norm $C$
of the target. The proof takes that number from Bach's Proposition 1, which is for a target in the unit
ball, so its $epsilon$ must be $epsilon \/ C$. For inputs in the unit ball, with $epsilon = 1 \/ 10$ and
$delta = 1 \/ 20$, the printed formula asks for #whole(v.features_for.at("1")) features at any norm. At
$C = 10$ the proof supports #whole(v.features_for.at("10")).

#align(center, ruled(
  ("Place", "Printed", "Should be"),
  (
    ([Theorem 7, proof], [A node is divided by the length of $w$], [The length of $(w, b)$, as in the next line]),
    ([After Theorem 7], [$O(C \/ epsilon^2)$ nodes], [$O(C^2 \/ epsilon^2)$, as the bound gives]),
    ([Theorem 9], [No condition on the images], [Each $f_i$ maps $K_i$ into $K_(i+1)$]),
    ([Theorem 9, mass], [A product over $i$ within a sum over $i$], [A product over $j$, as in Theorem 13]),
    ([Theorem 11, class], [$norm(c) <= 2C$ on unscaled nodes], [On nodes scaled by $1 \/ sqrt(N)$]),
    ([Theorem 11, proof], [Its last $m$ squares only $epsilon$], [The theorem's $m$]),
    ([Equation 3], [$b \/ gamma$], [$b \/ sqrt(gamma)$, on Figure 1's axis]),
    ([Figure 2], [$2 times 2$ cells], [Probably $4 times 4$, by our inference]),
  ),
  text-columns: 3,
))

= Threats to validity

*The protocol is partly inferred.* We read the unstated settings from one commit of the authors' code,
and checkboard's cells from the fit to Table 1. That row therefore cannot count as independent evidence.

*Few runs on the real sets.* Five runs give wide intervals, which assume that a run's mean is normal.
An unlucky search makes outliers, and @seeds shows some. Later runs on the real sets have three trials
and not ten, which widens their intervals and so makes the paper's values easier to accept. On adult
and MNIST the test rows are the publisher's in every run, so no interval covers their sampling.

*Our rules came after the paper's numbers.* We chose the rule for claim 1 knowing the paper's values and
those of earlier runs of ours, and it leans on deviations that are printed to one digit. The
hypothesis of @why came from rough trials on the same sets, which also placed the grids. The stages,
grids and repeats were then fixed before the full run, and every cell was chosen on training rows.

*The stages have cheaper screens than the protocol*: two folds and narrower grids. So a change of
stage is also a change of search. With the preconditioner,
#percent(cells(edge).slice(8).sum() / 6) of the cells chosen on the real
sets lie on an edge of their grid.
#given(v.largest_norm.mnist > 9990)[On MNIST some weights reach the constraint.]
Wider grids might move those gaps. The intervals of @stages hold one at a time, and
one that holds zero does not show that the methods are equal.

*Times are those of virtual machines* with two cores and no GPU, on which other jobs ran too. Where ReLU's lead is
small, on another processor claim 3 may stay undecided.

= Conclusion

#given(count(cells(v.runs), "within") >= 13 and widest < 0.01)[The paper's experiment replicates, and its main
  practical message stands, on conditions: with enough features, a preconditioner and room for the weights,
  random ReLU features come within #size(widest) points of random Fourier features on every set.]
#given(wide("strips").change_high < 0)[More features alone can widen the gap.]
#given(("adult", "covtype").all(name => closes(stage(name, "preconditioned"))))[On adult and covtype the differences in its Table 1, in both
  directions, are mostly those of five epochs of plain SGD.]
Whoever uses ramps should precondition them or solve exactly.
#given(v.maps.relu.high < 0)[Solved exactly with few features, cosines still do better on average.]
And whoever compares feature maps should repeat the search, and not only the trials.

The authors' choice to publish their code and stored results made this replication possible, and their
numbers reward the trust. Our code, every fit behind these pages and the text itself are in the randfeat
repository. The command `make paper` repeats the first run, and `make article` rebuilds this article from
the published rows; it fails if they no longer bear out one of its findings.

#heading(numbering: none)[References]
#set text(size: 9pt)
#set par(hanging-indent: 1.2em, spacing: 0.6em, justify: false)

Agarwal, R. and others (2021). Deep reinforcement learning at the edge of the statistical precipice.
_Advances in Neural Information Processing Systems_ 34.

Bach, F. (2017). On the equivalence between kernel quadrature rules and random feature expansions.
_Journal of Machine Learning Research_ 18(21).

Daniely, A. (2017). Depth separation for neural networks. _Conference on Learning Theory_.

Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. _Journal of Machine
Learning Research_ 7.

Eldan, R. and Shamir, O. (2016). The power of depth for feedforward neural networks. _Conference on
Learning Theory_.

Ma, S. and Belkin, M. (2017). Diving into the shallows: a computational perspective on large-scale
shallow learning. _Advances in Neural Information Processing Systems_ 30.

Rahimi, A. and Recht, B. (2008). Random features for large-scale kernel machines. _Advances in Neural
Information Processing Systems_ 20.

Sun, Y., Gilbert, A. and Tewari, A. (2018). Random ReLU features: universality, approximation, and
composition. arXiv:1810.04374v1. Code and results: github.com/syitong/randrelu, commit bcc08da.

Sun, Y., Gilbert, A. and Tewari, A. (2019). On the approximation properties of random ReLU features.
arXiv:1810.04374v3.

Sutherland, D. and Schneider, J. (2015). On the error of random Fourier features. _Conference on
Uncertainty in Artificial Intelligence_.

Yu, F. and others (2016). Orthogonal random features. _Advances in Neural Information Processing
Systems_ 29.

Data: MNIST is by Y. LeCun, C. Cortes and C. Burges. adult (B. Becker and R. Kohavi) and covtype
(J. Blackard) are from the UCI Machine Learning Repository.
