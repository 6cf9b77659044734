# Prints the reference values of test_statistics.py and test_survival.py: Rscript reference.R
library(survival)
options(digits = 15)

group <- c(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3)
time <- c(2, 3, 3, 5, 8, 9, 1, 3, 4, 4, 7, 5, 6, 10, 12)
event <- c(1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 0)

print(kruskal.test(time, group)[c("statistic", "p.value")])
print(chisq.test(rbind(c(30, 12, 8), c(10, 20, 15)))[c("statistic", "p.value")])
set.seed(1)
sparse <- rbind(c(4, 1, 0), c(1, 3, 1), c(0, 1, 3))
print(chisq.test(sparse, simulate.p.value = TRUE, B = 2e6)[c("statistic", "p.value")])
print(p.adjust(c(0.01, 0.04, NA, 0.03, 0.005, 0.9, 0.04), "BH"))
for (g in 1:3) print(t.test(time[group == g], time[group != g], var.equal = TRUE)[c(1, 3)])

test <- survdiff(Surv(time, event) ~ group)
print(c(test$chisq, pchisq(test$chisq, 2, lower.tail = FALSE)))
fit <- survfit(Surv(time, event) ~ group)
print(with(fit, data.frame(time, n.risk, n.event, n.censor, surv, lower, upper)))
print(quantile(fit, 0.5)$quantile)
print(quantile(survfit(Surv(1:4, rep(1, 4)) ~ 1), 0.5)$quantile)

breast <- read.delim("../../data/breast/samples.tsv")
print(survdiff(Surv(time_years, event) ~ class, breast)$chisq)
