// Every number of ours is a value of values.py. Every sentence that states a direction or a verdict
// is `given` a condition on those values, without which the build fails.
#import "style.typ": *

#let methods = ("fourier", "relu")
#let (synthetic, real) = (v.sets.slice(0, 4), v.sets.slice(4))
#let entries(table, sets: v.sets) = sets.map(name => methods.map(m => table.at(name).at(m))).flatten()
/// checkboard was fitted to the paper's Table 1, so it is no evidence that Table 1 replicates.
#let independent = v.sets.filter(name => name != "checkboard")
#let count(rows, key) = rows.filter(row => row.at(key)).len()
#let values-within = count(entries(v.runs, sets: independent), "within")
#let gaps-within = count(independent.map(name => v.runs.at(name).gap), "within")
#let judged(verdict) = v.sets.filter(name => v.accuracy.at(name).verdict == verdict)
#let stage(name, change) = v.explain.at(name).at(change)
#let (sgd, preconditioned, converged) = ("protocol", "preconditioned", "converged").map(it => name => stage(name, it))
#let one-scale = stage("mnist", "converged, one scale")
#let holds-zero(it) = it.low < 0 and it.high > 0
/// The whole interval lies within a quarter of a point of zero.
#let negligible(it) = -0.0025 < it.low and it.high < 0.0025
#let relu(size) = v.maps.relu.accuracy.at(size)
#let nystroem = ("nystroem", "nystroem_kmeans", "rpcholesky")
#let size(x) = num(calc.abs(100 * x), decimals: 1)
#let decades(x) = num(x, decimals: 1, signed: true)
#let correlation(x) = num(x, decimals: 2, signed: true)
#let span(values, form) = [#form(calc.min(..values)) to~#form(calc.max(..values))]
#let named(name) = name.replace("mnist", "MNIST")

#show: article.with(
  title: "Random ReLU features, replicated",
  subtitle: [What the optimiser, the number of features and the kernel each contribute],
  author: "The randfeat developers",
)

#pad(x: 8mm)[
  #set text(size: 9.8pt)
  *Abstract.* Sun, Gilbert and Tewari (2018) proposed random ReLU features, and found them more accurate than
  random Fourier features on the data sets adult and MNIST, and much less accurate on covtype. They concluded that the two are comparable in many cases.
  #given(values-within >= 11 and gaps-within == 6)[We repeat their experiment, and their accuracies replicate.]
  #given(v.verdicts.slice(0, 4) == ("undecided", "holds", "holds", "does not hold"))[Of their five further conclusions, two hold, two fail and one is undecided.]
  We then ask whether the differences in accuracy belong to the features, or to the five epochs of stochastic gradient
  descent that trained them. We fit the same kinds of feature to convergence, with a penalty and new hyperparameters, and the answer differs from set to set.
  #given(negligible(converged("adult")) and sgd("adult").low > 0)[On adult ReLU's lead falls from #size(sgd("adult").gap) percentage points to #size(converged("adult").gap).]
  #given(converged("covtype").high < 0 and converged("covtype").change_low > 0)[On covtype its deficit shrinks from #size(sgd("covtype").gap) points to
    #size(converged("covtype").gap), but remains.]
  #given(converged("mnist").low > 0 and negligible(one-scale))[On MNIST #size(converged("mnist").gap) of its lead of #size(sgd("mnist").gap) points remains, but only
    #size(one-scale.gap) when all pixels share one scale.]
  #given(relu("64").verdict == "worse" and relu("1024").verdict == "equivalent")[In a benchmark of exact ridge regression on 6,000 rows,
    ReLU features are #size(relu("64").estimate) points behind on average over five classification sets with 64 features, and
    equivalent with 1,024.]
  #given(v.best.values().map(it => it.values()).flatten().all(it => it.method in nystroem))[Among twelve feature maps in that benchmark, a
    Nyström method has the best mean score at every size.]
  We also check the paper's theorems on examples, and correct one formula of its first version.
]

= Introduction

A random feature model is a neural network with one hidden layer, whose inner weights are drawn at random and
never trained. Only the outer weights are fitted, so training is a convex problem. Rahimi and Recht (2008) made the
idea popular with cosine units. Sun, Gilbert and Tewari (2018), whose work we call _the paper_, asked what happens
with the rectified linear unit (ReLU) that neural networks actually use. They proved approximation theorems, and
compared both kinds of feature on seven data sets. The accuracies differed, and in both directions.

Our question is where those differences come from: *the features, or the way in which they were fitted?* We call
ReLU's test accuracy minus Fourier's the _gap_, and give it in percentage points. Brackets hold 95% intervals.
@solvers has the answer for the paper's three real data sets.

#figure(picture("solvers"), caption: [The gap with 2,000 features on all training rows, under three solvers: the paper's five epochs of stochastic
  gradient descent (SGD), the same with rescaled gradients (preconditioned), and penalised logistic regression run to convergence. The bars are
  95% intervals over five repeats, each with its own features and its own search for hyperparameters. The authors' code
  standardises each pixel of MNIST separately; the third row divides all pixels by one number.]) <solvers>

@experiment describes the paper's experiment and @replication replicates it. @why explains @solvers, and @sizes carries the
question to other numbers of features and to eight data sets. @maps compares ten further feature maps, and @theorems checks the
theorems. We replicate the paper's first version. We have not asked its authors to confirm anything here.

= The paper's experiment <experiment>

For an input $x$ with $d$ columns and a bandwidth parameter $gamma$, the two kinds of feature are

$ phi_"ReLU" (x) = max(0, w dot x + b \/ sqrt(gamma)), quad quad phi_"Fourier" (x) = cos(sqrt(gamma) thin w dot x + b). $

For ReLU, $(w, b)$ is uniform on the unit sphere in $d + 1$ dimensions. For Fourier, $w$ is standard normal and $b$ is a
uniform phase. As the number $N$ of features grows, the model tends to a kernel machine. The kernel is the Gaussian one for
Fourier features, and the arc-cosine kernel of degree one (Cho and Saul, 2009) for ReLU features.

There are four synthetic data sets in the plane (@sets), with $N = 20$. The three real ones have $N = "2,000"$: adult
(census records, 30,162 training rows), MNIST (handwritten digits, 60,000) and covtype (forest cover, 522,911). The outer weights
are trained by stochastic gradient descent (SGD), and projected on a ball after each step. The loss is the hinge loss for two
classes, and the cross-entropy for more. A cross-validated grid search picks $gamma$ and the learning rate. Ten _trials_ with
new features at that setting then give the mean test accuracy.

#figure(picture("sets"), caption: [The four synthetic data sets. The colours are the two classes.]) <sets>

The paper omits most settings, but its authors published their code and results. We took the missing settings from there
(@settings), and wrote our own code. We had to infer one setting. The paper draws checkboard with $2 times 2$ squares, but an
earlier revision of the code made $4 times 4$.
#let easy = v.ablations.at("checkboard 2 × 2").checkboard
#given(methods.all(m => easy.at(m) > v.table1.checkboard.at(m).paper + 0.2 and v.table1.checkboard.at(m).agrees))[Only
  the larger board fits the printed accuracies]: on the smaller one we get #accuracy(easy.fourier)% for Fourier and
#accuracy(easy.relu)% for ReLU, where the paper has #accuracy(v.table1.checkboard.fourier.paper)% and
#accuracy(v.table1.checkboard.relu.paper)%. Since we chose the board to fit, we do not count it as evidence of replication.

#figure(
  ruled(
    ("Setting", "The paper", "The authors' code", "Here"),
    (
      ([Training], [Plain SGD], [5 epochs in batches of 200, from random signs], [As in the code]),
      ([Scaling], [Not stated], [Each column standardised], [As in the code]),
      ([Grid search], [5 folds], [On 5,000 or 30,000 rows, with new features for every setting], [The same rows; one draw in each fold]),
      ([ReLU's bias], [$b \/ gamma$], [$b \/ sqrt(gamma)$, which only renames the bandwidths], [As in the code]),
      ([Constraint], [On the 2-norm], [On each output's largest weight], [As in the paper]),
      ([checkboard], [$2 times 2$ squares], [$2 times 2$ as published, $4 times 4$ earlier], [$4 times 4$]),
    ),
    text-columns: 4,
  ),
  caption: [Where the paper is silent, or differs from its authors' code.],
) <settings>

= It replicates <replication>

#let entry(mean, deviation) = accuracy(mean) + " (" + accuracy(deviation) + ")"
#figure(
  ruled(
    ("", "Fourier: the paper", "our first run", "any run", "ReLU: the paper", "our first run", "any run"),
    v.sets.map(name => (named(name), ..methods.map(m => {
      let (one, all) = (v.table1.at(name).at(m), v.runs.at(name).at(m))
      (entry(one.paper, one.paper_deviation), entry(one.mean, one.deviation), [#accuracy(all.low) to #accuracy(all.high)])
    }))),
  ),
  caption: [Test accuracy in percent. The paper and our first run give the mean of their trials, with the standard deviation in
    brackets. "Any run" is the 95% prediction interval for the mean of a further run, from #v.runs.sine.gap.runs runs on a
    synthetic set and #v.runs.adult.gap.runs on a real one.],
) <accuracy>

A _run_ is the whole experiment under one seed, with #whole(v.fits) fits in its grid searches. The search is itself random, so we
made several runs, and asked whether each of the paper's values could be the result of one more (@accuracy).
#given(values-within == 11 and gaps-within == 6)[Without checkboard, 11 of the paper's 12 accuracies lie within our prediction
  intervals, and so do all 6 of its gaps.]
#given(v.runs.mnist.fourier.paper < v.runs.mnist.fourier.low)[The exception is Fourier features on MNIST, where we are
  #size(v.runs.mnist.fourier.mean - v.runs.mnist.fourier.paper) points above the paper.]
This is no precise test, since the intervals are #span(entries(v.runs).map(it => it.high - it.low), size) points wide.

#given(v.rate.covtype.fourier > v.their_cell.covtype.fourier.at(1) and not v.table1.covtype.fourier.agrees)[Our first run is low for Fourier
  features on covtype, where its search chose a larger learning rate than the authors' did.]
#given(v.at_their_cells.covtype.fourier.agrees)[At the authors' setting we get #accuracy(v.at_their_cells.covtype.fourier.mean)%.]
#given(v.curve_distance.max < 0.05)[Our curves of accuracy against bandwidth are close to theirs] (@curves), at a mean distance of
#size(v.curve_distance.mean) points.

#figure(picture("bandwidths"), caption: [The paper's Figure 1: cross-validated accuracy at each bandwidth, with its best learning
  rate. The lines are ours, and the markers are the authors' stored results. Values below 45% are cut off. The search trains on few
  rows, so its accuracies can lie well below those of @accuracy.]) <curves>

The paper draws five conclusions from the experiment. We say that one holds if our interval lies wholly where the paper puts it,
fails if it lies wholly elsewhere, and is otherwise undecided.

+ *ReLU is better on adult and MNIST, similar on sine, square and checkboard, and worse on strips and covtype.* We take
  "similar" to mean a gap within the sum of the paper's two standard deviations, and "better" or "worse" one beyond it. Its own means fit its
  words under that rule.
  #given(judged("holds") == ("square", "checkboard", "mnist", "covtype") and judged("undecided").len() == 3)[Over our runs the
    ranking holds on square, MNIST and covtype, and is undecided on sine, strips and adult. It holds on checkboard too, which we do not count.]
  #given(v.accuracy.adult.low > 0 and v.accuracy.strips.high < 0)[On adult and strips the direction is the paper's], but the mean gaps of
  #interval(v.accuracy.adult) and #interval(v.accuracy.strips) do not clearly pass the thresholds of #size(v.accuracy.adult.margin) and #size(v.accuracy.strips.margin).
+ *Fourier features are more sensitive to the bandwidth.*
  #given(v.verdicts.at(1) == "holds" and v.good_to_the_end >= 4)[With the code's $b \/ sqrt(gamma)$ this holds on average: the range of $log_10 gamma$ that scores within
    two points of the best is wider for ReLU.] On #v.good_to_the_end sets that range reaches the end of the grid, because a larger
  $gamma$ changes nothing once the bias is negligible. So only the direction is known.
  #given(holds-zero(v.decades.equation_3))[With the paper's printed $b \/ gamma$, which halves ReLU's range, it would be undecided.]
+ *ReLU always trains and predicts faster.* #given(v.verdicts.at(2) == "holds")[This holds on every set.] In many short fits, timed in
  random order, ReLU takes #span(v.sets.map(name => v.speed.at(name).training.estimate), ratio) of Fourier's time to train.
+ *That is mainly because half of ReLU's features are zero.* #given(v.verdicts.at(3) == "does not hold")[This fails in our code, which uses dense products as the authors' does.] With the biases
  raised until no feature is zero, training takes #span(v.sets.map(name => v.speed.at(name).no_zeros.estimate), ratio) times as long as
  before, since a dense matrix product multiplies a zero like any other number. What ReLU saves is the cost of a cosine.
  #given(real.all(name => v.sparse.at(name).at("0.5").low > 1))[Sparse products, which skip the zeros, are slower on every real set.]
+ *ReLU has fewer hyperparameters to tune.* This fails for the paper's own experiment, in which both methods tune two: the bandwidth and the learning rate.

= What the optimiser contributes <why>

SGD on a linear model moves along each eigenvector of the features' second-moment matrix $Sigma$ at a speed in proportion to its
eigenvalue, and the largest eigenvalue limits the learning rate. In five epochs, directions with far smaller eigenvalues are hardly
trained. If the two kinds of feature have different spectra, SGD alone can make them seem to differ.
#let steeper(name) = v.middle_share.at(name).fourier / v.middle_share.at(name).relu
#given(steeper("covtype") > 10)[On covtype they do: the median eigenvalue, as a share of the trace, is about
  #whole(steeper("covtype")) times smaller for ReLU.]
#given(("adult", "mnist").all(name => steeper(name) > 1 and sgd(name).gap > 0))[But this measure predicts the direction on covtype only. On adult and MNIST it is
  #listed(("adult", "mnist").map(name => num(steeper(name), decimals: 1))) times smaller for ReLU, and yet SGD favours ReLU.]
#let from-zero = v.ablations.at("zero start").adult
#let longer = v.ablations.at("50 epochs").adult
#let shorter = v.ablations.protocol.adult
#let lead(it) = it.relu - it.fourier
#given(lead(longer) < lead(shorter) / 2 and lead(from-zero) < lead(shorter))[On adult there are other signs that training is unfinished. In our first run, 50 epochs in place of 5 cut ReLU's lead
  from #size(lead(shorter)) to #size(lead(longer)) points, and starting from zero weights cuts it to #size(lead(from-zero)).]

We therefore fitted the features in two more ways. Each of five repeats gives all solvers the same random draw and one trial, and each solver chooses its own
bandwidth on training rows.

*Preconditioned SGD* keeps the loss and the five epochs, but multiplies each gradient by $(Sigma + 10^(-6) tr(Sigma) thin I)^(-1)$. We
estimate $Sigma$ from 10,000 rows, and put no bound on the weights.

*The converged fit* is logistic regression with an intercept and an $L_2$ penalty, solved by the quasi-Newton method L-BFGS. We choose $gamma$ and the penalty on
up to 48,000 training rows, of which half are held out, by the squared error of the predicted probabilities (the Brier score). We then fit all training rows, with the penalty on the mean
loss scaled down in proportion to their number. covtype has 22 times the rows that the search fits, and there we divide the penalty by a further
#whole(calc.pow(10, -v.penalty_shift.covtype)), the best of the factors 1, 10 and 100 on held-out training rows.

To check convergence, we continued one repeat of each case to a tolerance ten times tighter.
#let moved(name) = calc.max(..v.tighter.at(name).values().map(calc.abs))
#let hundredths(x) = num(100 * x, decimals: 2)
#given(("mnist", "covtype").all(name => moved(name) < calc.abs(converged(name).gap) / 5))[An accuracy then moved by at most #hundredths(moved("adult")) points on adult,
  #hundredths(moved("mnist")) on MNIST and #hundredths(moved("covtype")) on covtype, which is far less than the gaps that remain on the last two.] Our intervals leave out this error.

#given(negligible(converged("adult")) and converged("adult").change_high < 0 and converged("adult").fourier > sgd("adult").fourier)[*On adult nearly all of the gap comes from the
  fitting.* It falls from #interval(sgd("adult")) to #interval(converged("adult"), form: it => points(it, decimals: 2)), because Fourier features catch up] (@solvers).

#given(converged("covtype").high < 0 and converged("covtype").gap > sgd("covtype").gap / 3 and converged("covtype").fourier > sgd("covtype").fourier)[*On covtype most of it
  does.* Both methods gain from convergence, and ReLU gains more. The gap goes from #interval(sgd("covtype")) to #interval(converged("covtype")), so Fourier features keep a small
  lead.]

#given(converged("mnist").low > 0 and converged("mnist").change_high < 0)[*On MNIST about half of it does.* The gap falls from #interval(sgd("mnist")) to
  #interval(converged("mnist")), so ReLU keeps a lead.] That lead depends on the scaling. Standardising each pixel magnifies those at the border, which are nearly always
blank.
#given(negligible(one-scale) and stage("mnist", "one scale").gap < converged("mnist").gap and one-scale.relu > converged("mnist").relu)[One scale for all pixels helps both methods,
  and narrows the gap more than convergence does: to #interval(stage("mnist", "one scale")) under the paper's SGD. With both changes it is
  #interval(one-scale, form: it => points(it, decimals: 2)).]

#given(real.all(name => calc.abs(preconditioned(name).gap) < calc.abs(sgd(name).gap) / 2))[Preconditioned SGD removes most of the gap on all three
  sets], with the loss and the epochs unchanged. But it is no substitute for convergence.
#given(("mnist", "covtype").all(name => methods.all(m => preconditioned(name).at(m) < converged(name).at(m))))[On MNIST and covtype it leaves both methods short of their converged
  accuracy], so its gaps there can mislead.
#given(holds-zero(preconditioned("mnist")) and stage("mnist", "all together").high < 0)[On MNIST it hides ReLU's lead, at #interval(preconditioned("mnist")), and with one scale it puts
  Fourier ahead, at #interval(stage("mnist", "all together")).] So the gap does not shrink steadily as the fit improves.

= What the number of features and the kernel contribute <sizes>

A gap that survives convergence can have two causes. The two kernels may suit the data differently, or one kind of feature may need a
larger $N$ to approach its kernel. To separate them we use a benchmark of eight real data sets: adult, MNIST and covtype, and five more
from the UCI repository. Those three, letter (printed letters) and magic (telescope events) are scored by accuracy. The regression sets protein (structure
errors), power (a power plant's output) and bike (hourly rentals) are scored by $R^2$. Each of ten repeats draws 6,000 training and 3,000 test rows, tunes
the bandwidth and the penalty by the leave-one-out error, and solves ridge regression exactly. MNIST has one scale for all pixels. On three
repeats we also fit both exact kernel machines, which are the limit of infinite $N$. The intervals are Student's over the repeats, widened after Nadeau and Bengio
(2003) where repeats share rows. An average over sets takes those sets as fixed, and Bonferroni's correction makes its interval hold together with those of the other maps and sizes.

#figure(picture("kernels"), caption: [The gap under exact ridge regression on 6,000 rows, at three numbers of features and between the
  exact kernels. Each 95% interval holds on its own, and covers the split, the draw and the tuning. Those of the exact kernels rest on
  three repeats.]) <kernels>

#let classes = ("adult", "mnist", "covtype", "letter", "magic")
#let kernel(name, size) = v.kernels.at(name).at(size)
#given(v.kernels.keys().all(name => kernel(name, "64").estimate < 0) and relu("64").verdict == "worse")[*With 64 features and an exact solver, Fourier is ahead.*
  It has the higher mean on all eight sets] (@kernels). Averaged over the five classification sets, the gap is
#interval(relu("64")) at $N = 64$, #interval(relu("256")) at 256 and #interval(relu("1024")) at 1,024.
#given(relu("1024").verdict == "equivalent")[The last lies within the margin of half a point that we fixed beforehand for equivalence.]
#given(v.over_linear.mnist < 0 and ("adult", "covtype").all(name => v.over_linear.at(name) < 0.005))[But 64 features are too few to be useful on adult, covtype and MNIST], where
Fourier's score minus a linear model's is #listed(("adult", "covtype", "mnist").map(name => points(v.over_linear.at(name)))) points. At that size
#percent(v.edge_at_64) of the two methods' searches end on an edge of the grid, nearly all where the error has levelled off.

#given(classes.all(name => calc.abs(kernel(name, "exact").estimate) < 0.007))[*In classification the kernels hardly differ.*] Their gaps are
#span(classes.map(name => kernel(name, "exact").estimate), points) points, so ReLU's deficit at small $N$ is one of approximation. In regression
the picture is less clear.
#given(kernel("protein", "1024").low > 0 and kernel("bike", "1024").high < 0)[At $N = "1,024"$ ReLU leads on protein and trails on bike.]
#given(("protein", "power", "bike").all(name => kernel(name, "exact").estimate > 0) and ("protein", "bike").all(name => holds-zero(kernel(name, "exact"))))[The
  arc-cosine kernel has the higher mean on all three regression sets, but on protein and bike three repeats cannot tell that from chance.]

The paper's SGD interacts with $N$.
#given(holds-zero(stage("covtype", "N = 500")) and stage("covtype", "N = 500").fourier < sgd("covtype").fourier - 0.03)[On covtype, 500 features in place of 2,000 remove its gap too, leaving
  #interval(stage("covtype", "N = 500")), but only because Fourier falls to ReLU's level.] So SGD can use further Fourier features there, and hardly any further ReLU features.
#given(v.at_100_features.relu > v.at_100_features.fourier)[With 100 features, in one run, ReLU even leads there], at #accuracy(v.at_100_features.relu)% against #accuracy(v.at_100_features.fourier)%.
#let wide(name) = stage(name, "N = 1000")
#let both(name) = stage(name, "all together")
#given(("strips", "checkboard").all(name => wide(name).change_high < 0 and wide(name).fourier > 0.98 and wide(name).relu < 0.8))[Under the paper's
  SGD, 1,000 features in place of 20 let Fourier solve strips and checkboard, and hardly help ReLU.] The gaps grow to #interval(wide("strips")) and
#interval(wide("checkboard")).
#given(synthetic.all(name => both(name).relu > 0.98 and both(name).fourier > 0.98))[With 1,000 features, the preconditioner and no bound on the
  weights, both methods exceed 98% on all four sets.]
#given(both("strips").high < 0)[A small deficit remains: on strips ReLU still makes
  #num((1 - both("strips").relu) / (1 - both("strips").fourier), decimals: 1) times as many errors as Fourier.]

= Which feature map is best? <maps>

The benchmark also has ten further maps. Four draw the frequencies of Fourier features in pairs of a cosine and a sine: independently (Sutherland
and Schneider, 2015), orthogonally or from Hadamard matrices, which is called SORF (Yu and others, 2016), or by a quadrature rule (Munkhoeva and
others, 2018). One takes them from a Sobol sequence (after Avron and others, 2016), and one resamples them by their leverage scores, which measure how much
each adds to the rest (Li and others, 2019). Three are Nyström methods, whose features are the kernel's values at $N$ landmarks. These are random training rows (Williams and Seeger,
2001), $k$-means centres (K. Zhang and others, 2008), or the pivots of a randomly pivoted Cholesky factorisation (Chen and others, 2025). The last
aims each ReLU feature from one training row to another ("ReLU pairs", after Bolager and others, 2023).

#figure(picture("maps"), caption: [Each map's score minus that of random Fourier features, averaged over the five classification sets or the three
  regression sets. In each panel the intervals hold together at 95%, by Bonferroni's correction.]) <ranking>

#let best = v.best.values().map(it => it.values()).flatten()
#let plain-nystroem = v.maps.nystroem.values().map(it => it.values()).flatten()
#given(best.all(it => it.method in nystroem) and plain-nystroem.all(it => it.verdict == "better"))[*In this benchmark Nyström methods lead at every $N$*, in both tasks]
(@ranking). Even with random landmarks they beat Fourier features, by #span(v.maps.nystroem.accuracy.values().map(it => it.estimate), size) points of
accuracy.
#given(best.all(it => it.against in nystroem and it.low < 0))[We cannot say which of the three is best.]
#let in-pairs = ("cosine_sine", "orthogonal", "sorf", "quadrature")
#given(in-pairs.all(m => v.maps.at(m).accuracy.at("64").verdict == "worse" and v.maps.at(m).accuracy.at("1024").verdict == "equivalent"))[In classification, the
  four maps with cosine-sine pairs are worse than plain Fourier features at $N = 64$, and equivalent at 1,024.] Such a pair spends two features on one direction, which
is the likely cause.

Many of these maps were designed to lower the error of the kernel matrix. Does that raise the score? On each set we ranked the ten maps of the Gaussian
kernel by that matrix's relative root-mean-square (Frobenius) error, at a shared bandwidth, and by their score.
#given(v.correlation.all.at("1024") > v.correlation.all.at("64") and v.correlation.all.at("64") > 0)[A lower error goes with a higher score, and more so with many
  features]: Spearman's correlation averages #correlation(v.correlation.all.at("64")) at $N = 64$ and #correlation(v.correlation.all.at("1024")) at 1,024.
#given(v.correlation.cosines.at("64") < 0 and v.correlation.cosines.at("1024") < v.correlation.all.at("1024"))[Much of that is the Nyström methods' doing.
  Without them it is #correlation(v.correlation.cosines.at("1024")) at 1,024, and turns to #correlation(v.correlation.cosines.at("64")) at 64.]
With so few maps these correlations are only descriptive.

#given(("mnist", "covtype").all(name => v.tuned.at(name).nystroem < v.tuned.at(name).fourier) and v.tuned.covtype.nystroem < converged("covtype").fourier)[*At full size the Nyström
  lead is not assured.* With ridge regression, it falls behind Fourier features with logistic regression on MNIST and covtype] (@tuned). In that table the random features may also
be aimed at the data. A feature's direction is drawn as in the paper ("uniform"), from one training row to another ("pairs"), or likewise in a few columns only ("sparse"), whichever
validates best. On MNIST and covtype the 2,000 features are then selected from more candidates.
#given(v.tuned.covtype.relu > converged("covtype").relu + 0.01 and v.samplers.covtype.relu == "sparse")[On covtype these changes together lift ReLU from
  #accuracy(converged("covtype").relu)% to #accuracy(v.tuned.covtype.relu)%.]

#figure(
  ruled(
    ("", "Fourier", "ReLU", "Nyström with ridge"),
    real.map(name => (named(name), ..methods.map(m => [#accuracy(v.tuned.at(name).at(m)) (#v.samplers.at(name).at(m))]), accuracy(v.tuned.at(name).nystroem))),
  ),
  caption: [Test accuracy in percent with 2,000 features on all training rows, and the directions that each kind chose. Each entry is the mean of three
    draws after one search on 16,000 rows, under a looser tolerance than in @solvers. The columns differ in more than the kind of feature.],
) <tuned>

= The theorems <theorems>

A run cannot prove a theorem, but it can catch a wrong constant. We built each construction on random examples, beside a control that ought to fail.
The inputs lie in a ball of radius $r$. A function's _variation_ $C$ is the least total weight of unit-norm ReLU units that add up to it.

*Proposition 4* says that random ReLU features can approximate any continuous function on a compact set.
#given(v.universality.relu < 0.05 and v.universality.linear > 0.5)[With 1,024 features, the largest error on two test functions averages
  #num(v.universality.relu), while linear features stay at #ratio(v.universality.linear).]

*Theorem 7* says that a function of variation $C$ has a network of $N$ units within an $L_2$ distance of $C sqrt(r^2 + 1) \/ sqrt(N)$.
#let seven = v.checks.at("Theorem 7: error")
#given(seven.network < 1 and seven.control > 1)[Over networks sampled as in its proof, the root mean square of that distance is at most #percent(seven.network) of the
  bound, while the zero network exceeds it.] Single draws may exceed it too, which the theorem allows.

*Theorem 9* says that a composition of $L$ such functions has a deep network with bounded weight matrices, whose error is at most $L epsilon$ on a set of
inputs of high probability.
#let nine = v.checks.pairs().filter(((name, _)) => "9" in name).map(((_, it)) => it)
#given(nine.all(it => it.network < 1 and it.control > 1))[Its bounds on the error, the probability and the weights all hold, the first two on average over draws. A network with far too
  narrow a first layer breaks the last two, and the proof's bound on the first layer's error.]

*Proposition 10* says that some compositions of two such functions cannot be approximated by one hidden layer, unless the variation grows exponentially with
the dimension. The authors added an experiment on this in a later version of their paper (Sun and others, 2019). We follow its design and its two targets in
four dimensions, which are after Daniely (2017) and after Eldan and Shamir (2016). Our constants differ, so only the order of the models can be compared.
#given(v.depth.values().all(it => it.two_layers < it.one_layer and it.two_layers < it.random_features))[At the largest size, two trained hidden layers beat one
  layer and random features on both targets] (@depth), as in the authors' stored results.
#given(v.depth.daniely.one_layer < v.depth.daniely.random_features and v.depth.radial.random_features < v.depth.radial.one_layer)[The two shallow models also rank as
  in the authors' results: one trained layer is ahead on the first target, and random features on the second.]
#given(v.depth.daniely.least_squares < 1.2 * v.depth.daniely.two_layers and v.depth.daniely.least_squares < v.depth.daniely.one_layer)[On the first, random features come near to two layers if least squares may give them enormous
  weights], which the proposition allows.

#figure(picture("depth"), caption: [Depth separation in four dimensions. Models are trained by Adam, except where the legend says least squares. A dot is one
  of three trials.]) <depth>

*Theorem 11* says that with enough rows and features, the excess risk over a target of norm $C$ in the kernel's Hilbert space is at most $4 epsilon$ with
probability $1 - 2 delta$.
#given(v.risk_share < 0.05)[On our easy example the risk stays far below the bound], which tests nothing. But its number of features,
$N >= 5 (r^2 + 1) epsilon^(-2) ln(16 (r^2 + 1) epsilon^(-2) delta^(-1))$, does not depend on $C$. The proof takes it from Proposition 1 of Bach (2017), which
is for a target of norm one, so $epsilon$ must be replaced by $epsilon \/ C$. With $r = 1$, $epsilon = 0.1$ and $delta = 0.05$, the printed formula asks for
#whole(v.features_for.at("1")) features, but at $C = 10$ the proof supports #whole(v.features_for.at("10")). @errata lists smaller slips. None touches the paper's
qualitative conclusions. We have not seen the later version's text, which may mend them.

#figure(
  ruled(
    ("Place", "Printed", "Should be"),
    (
      ([Theorem 7, proof], [A unit is divided by the length of $w$], [By the length of $(w, b)$]),
      ([After Theorem 7], [$O(C \/ epsilon^2)$ units], [$O(C^2 \/ epsilon^2)$, as the bound gives]),
      ([Theorem 9], [No condition on the functions' images], [Each $f_i$ maps its domain into that of $f_(i+1)$]),
      ([Theorem 9, probability], [A product over $i$ within a sum over $i$], [A product over $j$, as in Theorem 13]),
      ([Proposition 10], [$f compose g$], [$g compose f$, since $f$ takes the input]),
      ([Theorem 11, hypothesis class], [$norm(c) <= 2C$ on unscaled units], [On units scaled by $1 \/ sqrt(N)$]),
      ([Theorem 11, equation 15], [Drops a factor 2 of equation 14], [Keeps it, as the theorem does]),
      ([Theorem 11, end of proof], [The sample size squares only its denominator], [The whole fraction, as in the theorem]),
    ),
    text-columns: 3,
  ),
  caption: [Further errata of the paper's first version.],
) <errata>

= Related work

Liu and others (2022) survey random features for kernel approximation. The arc-cosine kernel is due to Cho and Saul (2009), and Bietti and Bach (2021) show that
the eigenvalues of ReLU kernels on the sphere decay as a power. Yehudai and Shamir (2019) prove that random features cannot efficiently learn even one ReLU neuron.
Ma and Belkin (2017) show that gradient descent reaches only part of a smooth kernel's function space, and precondition it. Yang and others (2012) found that Nyström
features can generalise better than Fourier features at equal $N$, and J. Zhang and others (2019) that a kernel's Frobenius error predicts accuracy poorly. @maps agrees
with the first, and with the second where features are few.

= Limitations

*The converged fit changes more than the optimiser.* It has a penalty in place of the ball and of early stopping, an intercept, and on adult the logistic loss in
place of the hinge. Preconditioned SGD keeps the loss, but does not converge.

*The searches are finite.* The further solvers have cheaper searches than the paper's, on grids that we placed by trials on training rows.
Of their choices on the real sets, #v.on_an_edge.converged.sum of #v.on_an_edge.converged.size converged ones and #v.on_an_edge.preconditioned.sum of
#v.on_an_edge.preconditioned.size preconditioned ones lie on an edge of their grid, where they beat the best inner point by at most
#hundredths(v.edge_gain.preconditioned) points in validation. On covtype both hyperparameters are chosen on a twentieth of the rows. With all of them another bandwidth may
be better. The count of edges leaves out the factor by which we lower the penalty there: it is the largest that we tried, and Fourier features were still gaining a little.

*Five repeats give wide intervals*, which assume normal errors. Those of @solvers hold one at a time, and one that includes zero does not show that the methods are
equal. On adult and MNIST every repeat has the publisher's test rows, so no interval covers their sampling. Later runs on the real sets have three trials and not ten,
which widens the intervals of @accuracy and makes the paper's values easier to accept.

*The findings apply to these data sets.* The benchmark has 6,000 training rows and ridge regression, so its gaps need not equal those of @solvers. We formed our
hypothesis about the optimiser from earlier runs on the same sets, and chose the rule for the paper's ranking knowing its values. Times are from virtual machines with
two cores and no GPU.

= Conclusion

#given(values-within >= 11 and real.all(name => calc.abs(converged(name).gap) < calc.abs(sgd(name).gap) / 2 and calc.abs(converged(name).gap) < 0.011))[The paper's experiment
  replicates, but its gaps on the real data sets depend on the fitting. With a tuned, penalised fit that runs to convergence, most of the gap goes on adult and covtype, and about half on MNIST. At the settings that we tried, the mean
  gaps are then about a point or less, which supports the paper's conclusion that the methods are comparable in many cases.]
#given(converged("mnist").low > 0 and converged("covtype").high < 0)[What remains favours ReLU features on standardised MNIST, and Fourier features on covtype.]
#given(relu("64").verdict == "worse")[Under exact ridge regression with few features, Fourier features classify better than ReLU features.]
#given(v.verdicts.slice(2, 4) == ("holds", "does not hold"))[ReLU features are faster, but not because of their zeros], and they have no fewer hyperparameters.
Whoever compares feature maps should run the solver to convergence, repeat the search as well as the final fit, and try more than one $N$.

The authors' choice to publish their code and results made this replication possible. Our code, every fit behind these pages and this text are in the randfeat
repository. `make paper` repeats the first run. `make article` rebuilds this article from the published results, and fails if they no longer bear out one of its findings.

#heading(numbering: none)[References]
#set text(size: 8.5pt)
#set par(hanging-indent: 1.2em, spacing: 0.55em, justify: false)

Avron, H., Sindhwani, V., Yang, J. and Mahoney, M. (2016). Quasi-Monte Carlo feature maps for shift-invariant kernels. _JMLR_ 17.

Bach, F. (2017). On the equivalence between kernel quadrature rules and random feature expansions. _JMLR_ 18(21).

Bietti, A. and Bach, F. (2021). Deep equals shallow for ReLU networks in kernel regimes. _ICLR_.

Bolager, E., Burak, I., Datar, C., Sun, Q. and Dietrich, F. (2023). Sampling weights of deep neural networks. _NeurIPS_ 36.

Chen, Y., Epperly, E., Tropp, J. and Webber, R. (2025). Randomly pivoted Cholesky: practical approximation of a kernel matrix with few entry evaluations.
_Communications on Pure and Applied Mathematics_ 78(5).

Cho, Y. and Saul, L. (2009). Kernel methods for deep learning. _NeurIPS_ 22.

Daniely, A. (2017). Depth separation for neural networks. _COLT_.

Eldan, R. and Shamir, O. (2016). The power of depth for feedforward neural networks. _COLT_.

Li, Z., Ton, J.-F., Oglic, D. and Sejdinovic, D. (2019). Towards a unified analysis of random Fourier features. _ICML_.

Liu, F., Huang, X., Chen, Y. and Suykens, J. (2022). Random features for kernel approximation: a survey on algorithms, theory, and beyond. _IEEE TPAMI_ 44(10).

Ma, S. and Belkin, M. (2017). Diving into the shallows: a computational perspective on large-scale shallow learning. _NeurIPS_ 30.

Munkhoeva, M., Kapushev, Y., Burnaev, E. and Oseledets, I. (2018). Quadrature-based features for kernel approximation. _NeurIPS_ 31.

Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. _Machine Learning_ 52(3).

Rahimi, A. and Recht, B. (2008). Random features for large-scale kernel machines. _NeurIPS_ 20.

Sun, Y., Gilbert, A. and Tewari, A. (2018). Random ReLU features: universality, approximation, and composition. arXiv:1810.04374v1. Code and results:
github.com/syitong/randrelu, commit bcc08da.

Sun, Y., Gilbert, A. and Tewari, A. (2019). On the approximation properties of random ReLU features. arXiv:1810.04374v3. Code and results: the same repository,
folder depth_sep.

Sutherland, D. and Schneider, J. (2015). On the error of random Fourier features. _UAI_.

Williams, C. and Seeger, M. (2001). Using the Nyström method to speed up kernel machines. _NeurIPS_ 13.

Yang, T., Li, Y.-F., Mahdavi, M., Jin, R. and Zhou, Z.-H. (2012). Nyström method vs random Fourier features: a theoretical and empirical comparison. _NeurIPS_ 25.

Yehudai, G. and Shamir, O. (2019). On the power and limitations of random features for understanding neural networks. _NeurIPS_ 32.

Yu, F. and others (2016). Orthogonal random features. _NeurIPS_ 29.

Zhang, J., May, A., Dao, T. and Ré, C. (2019). Low-precision random Fourier features for memory-constrained kernel approximation. arXiv:1811.00155.

Zhang, K., Tsang, I. and Kwok, J. (2008). Improved Nyström low-rank approximation and error analysis. _ICML_.

Data: MNIST is by Y. LeCun, C. Cortes and C. Burges. The other real sets are from the UCI Machine Learning Repository: adult (B. Becker and R. Kohavi), covtype
(J. Blackard), letter (D. Slate), magic (R. Bock), protein (P. Rana), power (P. Tüfekci and H. Kaya) and bike (H. Fanaee-T).
